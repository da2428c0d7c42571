-- Every kind of object, in two databases. The server had a resource disk inside its data folder.
CREATE ROLE staff;
CREATE USER ann PASSWORD 'ann-login' CREATEDB CONNECTION LIMIT 9 VALID UNTIL '2999-01-01 00:00+00' IN ROLE staff;
ALTER ROLE ann SET statement_timeout = '1min';
COMMENT ON ROLE staff IS 'everyone';
CREATE SCHEMA shop AUTHORIZATION staff;
COMMENT ON SCHEMA shop IS 'the shop';
ALTER DEFAULT PRIVILEGES IN SCHEMA shop GRANT SELECT ON TABLES TO staff;
CREATE TYPE shop.size AS ENUM ('small', 'large');
ALTER TYPE shop.size ADD VALUE 'medium' BEFORE 'large';
CREATE SEQUENCE shop.tickets START 100 INCREMENT 5 MAXVALUE 9999 CYCLE;
CREATE FUNCTION shop.scaled(x numeric, factor int DEFAULT 2) RETURNS numeric LANGUAGE sql IMMUTABLE RETURN x * factor;
REVOKE EXECUTE ON FUNCTION shop.scaled FROM PUBLIC;
CREATE TABLE shop.kinds (
  id int GENERATED ALWAYS AS IDENTITY (START 10) PRIMARY KEY, name varchar(9) NOT NULL UNIQUE CHECK (name <> ''),
  size shop.size DEFAULT 'small', ticket bigint DEFAULT nextval('shop.tickets'), gone int,
  loud text GENERATED ALWAYS AS (upper(name)) STORED);
INSERT INTO shop.kinds (name, size) VALUES ('one', 'large'), ('two', DEFAULT), ('three', 'medium');
ALTER TABLE shop.kinds DROP COLUMN gone;
ALTER TABLE shop.kinds ADD COLUMN added date DEFAULT '2020-02-02';
CREATE TABLE shop.sales (
  n serial PRIMARY KEY, kind int REFERENCES shop.kinds ON DELETE CASCADE DEFERRABLE, price numeric(9, 2), note text,
  CONSTRAINT positive CHECK (price > 0));
INSERT INTO shop.sales SELECT n, 10 + n % 3, n * 0.25, md5(n::text) FROM generate_series(1, 2100) n;
SELECT setval('shop.sales_n_seq', 2100);
DELETE FROM shop.sales WHERE n % 100 = 0;
UPDATE shop.sales SET note = 'changed' WHERE n = 7;
CREATE INDEX by_kind ON shop.sales (kind, price DESC);
CREATE UNIQUE INDEX by_note ON shop.sales (note);
COMMENT ON TABLE shop.sales IS 'what was sold';
COMMENT ON COLUMN shop.sales.price IS 'in euros';
CREATE TABLE shop.hashed WITH (partition_by = 'hash(kind)', sort_by = 'n desc') AS SELECT n, kind FROM shop.sales WHERE n < 50;
CREATE VIEW shop.totals AS SELECT name, shop.scaled(sum(price)) AS total FROM shop.sales JOIN shop.kinds k ON k.id = kind GROUP BY name;
CREATE VIEW shop.best (kind) AS SELECT name FROM shop.totals ORDER BY total DESC LIMIT 1;
CREATE MATERIALIZED VIEW shop.kept AS SELECT * FROM shop.totals;
CREATE FUNCTION shop.of_size(wanted shop.size) RETURNS TABLE (name varchar) LANGUAGE sql AS 'SELECT name FROM shop.kinds WHERE size = wanted';
GRANT INSERT, UPDATE ON shop.kinds TO ann WITH GRANT OPTION;
GRANT USAGE ON SEQUENCE shop.tickets TO ann;
ALTER TABLE shop.hashed OWNER TO ann;
CREATE EXTENSION postgres_fdw;
CREATE SERVER far FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', dbname 'far');
GRANT USAGE ON FOREIGN SERVER far TO ann;
CREATE USER MAPPING FOR ann SERVER far OPTIONS (user 'remote', password 'mapping-secret-1', sslpassword 'mapping-secret-2');
CREATE USER MAPPING FOR PUBLIC SERVER far OPTIONS (user 'guest');
CREATE FOREIGN TABLE shop.remote (k int OPTIONS (column_name 'key')) SERVER far OPTIONS (table_name 't');
CREATE DATABASE other OWNER ann;
CREATE DATABASE unused;
\c other
CREATE TABLE notes (k int PRIMARY KEY, v text DEFAULT 'none');
INSERT INTO notes VALUES (1, 'kept'), (2, 'deleted'), (3, DEFAULT);
DELETE FROM notes WHERE k = 2;
CREATE EXTENSION postgres_fdw;
CREATE SERVER near FOREIGN DATA WRAPPER postgres_fdw;
CREATE USER MAPPING FOR tutti SERVER near OPTIONS (password 'mapping-secret-3');
