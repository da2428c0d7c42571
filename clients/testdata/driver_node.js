const { Client, Pool } = require('pg')
const Cursor = require('pg-cursor')

async function main() {
  const client = new Client()
  await client.connect()
  client.on('notice', (notice) => console.log(notice.severity, notice.message))
  await client.query('DROP TABLE IF EXISTS absent')
  await client.query('CREATE TEMP TABLE t (k int PRIMARY KEY, big bigint, n numeric, yes boolean, s text, raw bytea, at timestamptz, span interval, j jsonb, a int[])')
  const insert = { name: 'insert', text: 'INSERT INTO t VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) RETURNING *' }
  for (let k = 0; k < 30; k++) {
    const result = await client.query(insert, [k, 2n ** 60n, 1.5, true, "it's é", Buffer.from([0, 255]), new Date(1e12), '1 day 2 hours', { k }, [k, null]])
    if (k === 29) console.log(result.command, result.rows, result.fields.map((f) => f.dataTypeID))
  }
  await client.query('INSERT INTO t (k) VALUES ($1)', [1]).catch((e) => console.log(e.code, e.detail, e.constraint))
  await client.query('SELECT nothing FROM t').catch((e) => console.log(e.code, e.message, e.position))
  console.log((await client.query('UPDATE t SET n = 2 WHERE k < 3; SELECT sum(n) FROM t')).map((r) => [r.rowCount, r.rows]))

  const cursor = client.query(new Cursor('SELECT k FROM t WHERE k = ANY($1) ORDER BY k', [[1, 2, 3, 5, 8]], { rowMode: 'array' }))
  console.log(await cursor.read(2), await cursor.read(2))
  await cursor.close()
  await client.end()

  const pool = new Pool({ max: 3, statement_timeout: 5000, idle_in_transaction_session_timeout: 5000 })
  console.log((await Promise.all([1, 2, 3, 4].map((n) => pool.query('SELECT $1::int * 2 AS n', [n])))).map((r) => r.rows[0]))
  await pool.end()
}

main()
