"""Types at psql through a terminal, and prints what each press of Tab completes."""

import os
import pty
import re
import sys
import termios
import time

STARTS = [
    "SELECT * FROM cus", "SELECT * FROM sales.pu", "SELECT * FROM sal", "SELECT * FROM pg_namesp", "SELECT * FROM information_schema.key_c",
    "INSERT INTO customer (ema", "UPDATE customer SET bal", "SELECT * FROM customer WHERE cou", "DROP VIEW ever", "DROP INDEX sample_s",
    "DROP SEQUENCE tic", "DROP FUNCTION with_t", "DROP FUNCTION with_tax (", "DROP SCHEMA sa", "DROP ROLE anal", "DROP TYPE moo",
    "ALTER TABLE customer DROP CONSTRAINT solv", "ALTER TYPE mood RENAME VALUE 'fi", "REFRESH MATERIALIZED VIEW sales.da",
    "SET search_p", "SHOW statement_t", "GRANT SELECT ON acti", "DROP DATABASE tut", "CREATE INDEX ON customer USING bt",
]

pid, terminal = pty.fork()
if pid == 0:
    os.execve(sys.argv[1], ["psql", "-X", "-v", "PROMPT1=ready>"], {**os.environ, "TERM": "dumb"})


def read_through(ending):
    seen = ""
    while not re.search(ending, seen):
        seen += os.read(terminal, 4096).decode()
    return seen


read_through("ready>")
for start in STARTS:
    while termios.tcgetattr(terminal)[3] & termios.ICANON:  # until the line editor has the terminal
        time.sleep(0.01)
    os.write(terminal, start.encode() + b"\t@")
    print(re.sub("[\a\r]", "", read_through("@")))
    os.write(terminal, b"\x15\\echo next :VERSION_NUM\n")  # erases the line
    read_through(r"next \d+[\s\S]*ready>")
os.write(terminal, b"\\q\n")
os.waitpid(pid, 0)
