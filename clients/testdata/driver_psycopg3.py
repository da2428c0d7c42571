import time

import psycopg
from psycopg.types import TypeInfo
from psycopg.types.json import Jsonb

from sample import COLUMNS, ROWS

conn = psycopg.connect("", autocommit=True)
conn.execute(f"CREATE TEMP TABLE t ({COLUMNS})")
for mark, binary in (("%t", False), ("%b", True)):
    cur = conn.cursor(binary=binary)
    cur.executemany("INSERT INTO t VALUES (" + ", ".join([mark] * len(ROWS[0])) + ")", ROWS)
    print(cur.execute("DELETE FROM t WHERE k = 1 RETURNING *").fetchall(), [tuple(c) for c in cur.description])
    print(cur.execute(f"SELECT {mark} -> 'a', {mark} + 1", (Jsonb({"a": [1]}), 10**30)).fetchall())
    types = [c.type_code for c in cur.execute("DELETE FROM t RETURNING *").description]

with conn.cursor().copy("COPY t FROM STDIN (FORMAT binary)") as copy:
    copy.set_types(types)
    for row in ROWS:
        copy.write_row(row)
with conn.cursor().copy("COPY (SELECT * FROM t ORDER BY k) TO STDOUT (FORMAT binary)") as copy:
    copy.set_types(types)
    print(list(copy.rows()))

with conn.transaction():
    conn.execute("INSERT INTO t (k) SELECT generate_series(3, %s::int)", (500,))
    try:
        with conn.transaction():
            conn.execute("INSERT INTO t (k) VALUES (%s)", (1,))
    except psycopg.errors.UniqueViolation as e:
        print(e.sqlstate)
    for binary in (False, True):
        with conn.cursor("named", binary=binary) as named:
            named.execute("SELECT k FROM t WHERE k > %s ORDER BY k", (1,))
            print(named.fetchmany(2), sum(k for k, in named))

try:
    with conn.pipeline():
        for k in (600, 1, 601):
            conn.execute("INSERT INTO t (k) VALUES (%s)", (k,))
except psycopg.errors.UniqueViolation as e:
    print(e.sqlstate)
print([conn.execute("SELECT count(*) FROM t WHERE k > %s", (k,), prepare=True).fetchone() for k in range(8)])
print(sum(k for k, in conn.cursor().stream("SELECT k FROM t")))
print(TypeInfo.fetch(conn, "uuid"))

conn.execute("DISCARD ALL")
conn.execute("SET idle_in_transaction_session_timeout = 50")
conn.execute("BEGIN")
time.sleep(1)
try:
    conn.execute("SELECT 1")
except psycopg.Error:
    print("closed", conn.closed)
