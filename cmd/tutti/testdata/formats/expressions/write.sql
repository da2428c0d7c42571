-- Definitions whose SQL text must be resolved, and some that format 1 let break.
CREATE SCHEMA lib;
CREATE TYPE lib.mood AS ENUM ('sad', 'ok');
CREATE FUNCTION lib.twice(x int, y lib.mood DEFAULT 'ok') RETURNS int IMMUTABLE RETURN x * 2;
SET search_path = public, lib;
CREATE TABLE t (
    id serial PRIMARY KEY, a int DEFAULT twice(2) CHECK (twice(a) < 100), m mood DEFAULT 'ok',
    g int GENERATED ALWAYS AS (a + 1) STORED, made date DEFAULT 'today', spare int);
CREATE UNIQUE INDEX ON t (twice(a)) WHERE m = 'ok';
INSERT INTO t DEFAULT VALUES;
CREATE VIEW v AS SELECT id, twice(a) AS b FROM t WHERE m = 'ok'::mood;
CREATE VIEW w AS SELECT * FROM v;
CREATE MATERIALIZED VIEW kept AS SELECT sum(g) FROM t;
ALTER TABLE t RENAME id TO key;

CREATE FUNCTION gone(x int) RETURNS int IMMUTABLE RETURN x;
CREATE TABLE broken (a int DEFAULT gone(1) CHECK (gone(a) > 0), b int);
INSERT INTO broken VALUES (7, 8);
CREATE INDEX ON broken (gone(b));
CREATE VIEW calls_gone AS SELECT gone(a) FROM broken;
CREATE VIEW above AS SELECT * FROM calls_gone;
DROP FUNCTION gone;
