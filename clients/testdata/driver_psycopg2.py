import io
import threading

import psycopg2
import psycopg2.extras

from sample import COLUMNS, ROWS

psycopg2.extras.register_uuid()
conn = psycopg2.connect("")
cur = conn.cursor()
cur.execute(f"CREATE TEMP TABLE t ({COLUMNS})")
cur.executemany("INSERT INTO t VALUES (" + ", ".join(["%s"] * len(ROWS[0])) + ")", ROWS)
cur.execute("SELECT * FROM t ORDER BY k")
print([tuple(c) for c in cur.description])
for row in cur:
    print([bytes(v) if isinstance(v, memoryview) else v for v in row])
print(psycopg2.extras.execute_values(cur, "INSERT INTO t (k, s) VALUES %s RETURNING k", [(i, str(i)) for i in range(3, 250)], fetch=True)[-1])
cur.execute("SELECT %s::jsonb -> 'a', %s IN %s", (psycopg2.extras.Json({"a": [1]}), 2, (1, 2)))
print(cur.fetchall())
conn.commit()

try:
    cur.execute("INSERT INTO t (k) VALUES (1)")
except psycopg2.errors.UniqueViolation as e:
    print(e.diag.message_primary, e.diag.message_detail, e.diag.constraint_name, conn.info.transaction_status)
conn.rollback()

with conn.cursor("named") as named:
    named.itersize = 100
    named.execute("SELECT k FROM t ORDER BY k")
    print(sum(k for k, in named))
cur.copy_from(io.StringIO("300\ta\n301\t\\N\n"), "t", columns=("k", "s"))
out = io.StringIO()
cur.copy_expert("COPY (SELECT * FROM t WHERE k IN (1, 300, 301) ORDER BY k) TO STDOUT CSV HEADER", out)
print(out.getvalue(), cur.rowcount)
conn.commit()

conn.set_session(isolation_level="REPEATABLE READ", readonly=True)
cur.execute("SELECT current_setting('transaction_isolation'), current_setting('transaction_read_only')")
print(cur.fetchall())
threading.Timer(0.3, conn.cancel).start()
try:
    cur.execute("SELECT pg_sleep(60)")
except psycopg2.errors.QueryCanceled as e:
    print(e.pgcode)
conn.reset()
