import asyncio
import io

import asyncpg

from sample import COLUMNS, ROWS


async def main():
    conn = await asyncpg.connect()
    await conn.execute(f"CREATE TABLE t ({COLUMNS})")
    await conn.executemany("INSERT INTO t VALUES (" + ", ".join(f"${i + 1}" for i in range(len(ROWS[0]))) + ")", ROWS)
    print(await conn.fetch("SELECT * FROM t ORDER BY k"))
    statement = await conn.prepare("SELECT k, (k, s) AS pair FROM t WHERE k = ANY($1) AND d < $2")
    print(statement.get_parameters(), statement.get_attributes(), await statement.fetch([1, 2], ROWS[0][7].max))

    print(await conn.copy_records_to_table("t", records=[(k,) + ROWS[0][1:] for k in range(3, 3000)]))
    data = io.BytesIO()
    print(await conn.copy_from_query("SELECT * FROM t WHERE k < $1 ORDER BY k", 3, output=data, format="binary"), data.getvalue())
    async with conn.transaction():
        print(sum([row["k"] async for row in conn.cursor("SELECT k FROM t", prefetch=700)]))
        cursor = await conn.cursor("SELECT k FROM t ORDER BY k")
        print(await cursor.forward(10), await cursor.fetch(2), await cursor.forward(5000), await cursor.fetch(1))
    try:
        await conn.fetch("SELECT pg_sleep(60)", timeout=0.3)
    except asyncio.TimeoutError:
        print(await conn.fetchval("SELECT count(*) FROM t"))

    async with asyncpg.create_pool(min_size=1, max_size=2) as pool:
        print(await asyncio.gather(*(pool.fetchval("SELECT n FROM t WHERE k = $1", k) for k in range(4))))
    await conn.execute("DROP TABLE t")
    await conn.close()


asyncio.run(main())
