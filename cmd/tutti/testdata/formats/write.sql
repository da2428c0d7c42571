-- One of everything that a data folder holds.
CREATE SCHEMA shop;
CREATE TYPE shop.size AS ENUM ('small', 'large');
CREATE TABLE shop.kinds (id serial PRIMARY KEY, name varchar(9) UNIQUE NOT NULL CHECK (name <> ''), size shop.size DEFAULT 'small');
INSERT INTO shop.kinds (name, size) VALUES ('one', 'large'), ('two', DEFAULT), ('three', NULL);
CREATE TABLE shop.facts (
  n bigint PRIMARY KEY, kind int REFERENCES shop.kinds, flag boolean, price numeric(9, 2), ratio numeric, weight float8,
  label char(3), note text, day date, at timestamptz, span interval, tags int[], doc jsonb, id uuid, raw bytea);
INSERT INTO shop.facts
SELECT n, n % 3 + 1, nullif(n % 3, 0) = 1, n * 0.25, 1.0 / n, n / 8.0, 'k' || n % 4, md5(n::text), DATE '2020-01-01' + n / 9,
       TIMESTAMPTZ '2020-01-01 00:00+00' + n * INTERVAL '1 hour', n % 5 * INTERVAL '1 day', ARRAY[n % 2, NULL],
       jsonb_build_object('n', n % 7), md5((n % 9)::text)::uuid, '\x00ff'
FROM generate_series(1, 2000) n;
DELETE FROM shop.facts WHERE n % 100 = 0;
UPDATE shop.facts SET note = 'changed' WHERE n = 7;
CREATE TABLE shop.hashed WITH (partition_by = 'hash(kind)', sort_by = 'n desc') AS SELECT n, kind FROM shop.facts WHERE n < 50;
CREATE VIEW shop.totals AS SELECT name, sum(price) AS total FROM shop.facts JOIN shop.kinds k ON k.id = kind GROUP BY name;
CREATE MATERIALIZED VIEW shop.kept AS SELECT * FROM shop.totals;
CREATE FUNCTION shop.twice(x int) RETURNS int LANGUAGE sql RETURN 2 * x;
CREATE ROLE reader;
GRANT SELECT ON shop.totals TO reader;
COMMENT ON TABLE shop.facts IS 'facts';
