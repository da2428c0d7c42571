-- Roles, grants and every refusal, with their messages.
\set VERBOSITY default
\set SHOW_CONTEXT never
CREATE ROLE readers;
CREATE USER ann PASSWORD 'a' IN ROLE readers;
CREATE USER bob CREATEROLE CONNECTION LIMIT 3 VALID UNTIL '2999-01-01';
CREATE USER cy NOINHERIT IN ROLE readers;
CREATE ROLE ann;
CREATE ROLE pg_mine;
CREATE ROLE twice LOGIN NOLOGIN;
GRANT ann TO readers;
GRANT readers TO ann;
REVOKE readers FROM bob;
CREATE SCHEMA shop;
CREATE SCHEMA AUTHORIZATION bob;
CREATE TABLE shop.item (id serial PRIMARY KEY, price int NOT NULL);
CREATE TABLE shop.log (id int GENERATED ALWAYS AS IDENTITY, note text);
INSERT INTO shop.item (price) VALUES (5), (500);
CREATE VIEW shop.cheap AS SELECT * FROM shop.item WHERE price < 10;
CREATE FUNCTION shop.total() RETURNS bigint LANGUAGE sql AS 'SELECT sum(price) FROM shop.item';
CREATE VIEW shop.summed AS SELECT shop.total();
CREATE VIEW public.outside AS SELECT count(*) FROM shop.item;
GRANT SELECT ON shop.cheap, shop.summed, outside TO readers;
GRANT EXECUTE ON SEQUENCE shop.item_id_seq TO ann;
GRANT SELECT ON SCHEMA shop TO ann;
GRANT SELECT ON shop.item TO nobody;
GRANT SELECT ON shop.item TO PUBLIC WITH GRANT OPTION;

SET SESSION AUTHORIZATION ann;
SELECT current_user, session_user, current_setting('is_superuser');
SELECT * FROM shop.cheap;
SELECT * FROM outside;
CREATE TABLE mine (a int);
CREATE SCHEMA mine;
CREATE DATABASE mine;
CREATE ROLE mine;
CREATE TEMP TABLE mine AS SELECT 1 AS a;
SELECT * FROM mine;
DROP TABLE mine;
SET ROLE bob;
SET ROLE nobody;
ALTER ROLE ann PASSWORD 'b';
ALTER ROLE ann SET statement_timeout = 5000;
ALTER ROLE ann CREATEDB;
ALTER ROLE bob NOLOGIN;
GRANT readers TO bob;
RESET SESSION AUTHORIZATION;

GRANT USAGE ON SCHEMA shop TO readers, bob;
SET ROLE ann;
SELECT * FROM shop.cheap;
SELECT * FROM shop.item;
SELECT * FROM shop.summed;
SELECT shop.total();
SELECT nextval('shop.item_id_seq');
SELECT last_value FROM shop.item_id_seq;
EXPLAIN SELECT * FROM shop.item;
COPY shop.item TO STDOUT;
INSERT INTO shop.item VALUES (9, 9);
UPDATE shop.item SET price = 0;
DELETE FROM shop.item;
TRUNCATE shop.item;
DROP TABLE shop.item;
DROP VIEW shop.cheap;
DROP SCHEMA shop;
ALTER TABLE shop.item ADD x int;
CREATE INDEX ON shop.item (price);
COMMENT ON TABLE shop.item IS 'x';
VACUUM shop.item;
GRANT SELECT ON shop.item TO ann;
GRANT SELECT ON shop.cheap TO bob;
SET ROLE cy;
SELECT * FROM outside;
RESET ROLE;

GRANT INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA shop TO ann;
SET ROLE ann;
INSERT INTO shop.item (price) VALUES (1);
INSERT INTO shop.item VALUES (9, 9);
INSERT INTO shop.item VALUES (9, 9);
INSERT INTO shop.log (note) VALUES ('identity needs no grant');
INSERT INTO shop.item VALUES (10, 9) RETURNING id;
INSERT INTO shop.item VALUES (9, 9) ON CONFLICT DO NOTHING;
INSERT INTO shop.item VALUES (9, 9) ON CONFLICT (id) DO UPDATE SET price = 1;
UPDATE shop.log SET note = 'blind';
UPDATE shop.item SET price = price + 1;
DELETE FROM shop.item WHERE price > 100;
DELETE FROM shop.log;
RESET ROLE;

-- Grant options, and what hangs on them.
GRANT SELECT, REFERENCES ON shop.item TO bob WITH GRANT OPTION;
SET ROLE bob;
GRANT SELECT, INSERT ON shop.item TO cy;
CREATE TABLE child (item int REFERENCES shop.item);
INSERT INTO child VALUES (1);
SELECT current_schema;
CREATE VIEW passed AS SELECT count(*) FROM shop.item;
GRANT USAGE ON SCHEMA bob TO PUBLIC;
GRANT SELECT ON passed TO PUBLIC;
ALTER TABLE child OWNER TO ann;
CREATE ROLE helper;
CREATE ROLE boss SUPERUSER;
GRANT helper TO ann WITH ADMIN OPTION;
DROP ROLE ann;
ALTER ROLE helper RENAME TO aide;
SET ROLE ann;
SELECT * FROM bob.passed;
GRANT aide TO cy;
SET ROLE bob;
REVOKE aide FROM ann;
REVOKE aide FROM ann CASCADE;
DROP ROLE aide;
RESET ROLE;
REVOKE SELECT ON shop.item FROM bob;
REVOKE SELECT ON shop.item FROM bob CASCADE;
SELECT * FROM bob.passed;

SELECT relname, relacl, relowner::regrole FROM pg_class WHERE relnamespace = 'shop'::regnamespace AND relkind <> 'i' ORDER BY 1;
SELECT rolname, has_table_privilege(oid, 'shop.item', 'select, insert') AS item, has_schema_privilege(rolname, 'shop', 'USAGE') AS shop,
  has_table_privilege(rolname, 'shop.cheap'::regclass, 'SELECT WITH GRANT OPTION') AS may_grant,
  has_column_privilege(rolname, 'shop.cheap', 'price', 'SELECT') AS price, has_any_column_privilege(oid, 'shop.log', 'UPDATE') AS log,
  has_sequence_privilege(rolname, 'shop.item_id_seq', 'USAGE') AS seq, has_function_privilege(rolname, 'shop.total()', 'EXECUTE') AS total,
  has_database_privilege(rolname, 'tutti', 'CREATE') AS db, has_type_privilege(rolname, 'integer', 'USAGE') AS type,
  pg_has_role(rolname, 'readers', 'MEMBER') AS member, pg_has_role(oid, 'readers', 'USAGE') AS inherits
FROM pg_roles WHERE rolname !~ '^pg_' ORDER BY 1;
SELECT has_table_privilege('public', 'pg_class', 'SELECT'), has_table_privilege(1::oid, 'SELECT'), has_schema_privilege('public', 'CREATE');
SELECT has_table_privilege('shop.item', 'USAGE');
SELECT has_table_privilege('nobody', 'shop.item', 'SELECT');
SELECT has_table_privilege('nothing', 'SELECT');
\du
\drg

-- Defaults, predefined roles and transactions.
ALTER DEFAULT PRIVILEGES IN SCHEMA shop GRANT SELECT ON TABLES TO readers;
ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC;
CREATE TABLE shop.later AS SELECT 1 AS a;
CREATE FUNCTION shop.one() RETURNS int LANGUAGE sql RETURN 1;
SET ROLE ann;
SELECT * FROM shop.later;
SELECT shop.one();
RESET ROLE;
BEGIN;
GRANT pg_read_all_data TO ann;
SAVEPOINT granted;
REVOKE pg_read_all_data FROM ann;
ROLLBACK TO granted;
SET LOCAL ROLE ann;
SELECT count(*) FROM shop.item;
ROLLBACK;
SELECT current_user;
SET ROLE ann;
SELECT count(*) FROM shop.item;
RESET ALL;
SELECT current_user;
SELECT set_config('role', 'bob', false);
SELECT current_user;
DISCARD ALL;
SELECT current_user;

CREATE TYPE shop.mood AS ENUM ('a');
ALTER TYPE shop.mood OWNER TO cy;
SET ROLE ann;
\set VERBOSITY sqlstate
DROP TYPE shop.mood;
\set VERBOSITY default
RESET ROLE;
ALTER TABLE shop.item OWNER TO cy;
\dp shop.*
\ddp
DROP ROLE tutti;
REASSIGN OWNED BY cy TO bob;
DROP OWNED BY cy;
DROP ROLE cy;
DROP ROLE IF EXISTS cy;
SET ROLE bob;
SELECT nextval('shop.item_id_seq') > 0;
RESET ROLE;
\set VERBOSITY sqlstate
DROP ROLE bob;
SET client_min_messages = warning;
DROP OWNED BY bob CASCADE;
DROP ROLE bob;
SELECT * FROM shop.item;
