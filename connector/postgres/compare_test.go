package postgres_test

import "strings"

// The tests here take their answers from postgres_fdw.

const (
	inParallel   = "SET apt_force_parallel = on"
	smallBatches = "SET apt_batch_rows = 3; SET apt_force_spill = on; SET apt_disable_combination = on"
)

func testDefinitions(w *world) {
	w.compare("CREATE TABLE t (k int, v text); INSERT INTO t VALUES (1, 'one')", `
		CREATE EXTENSION postgres_fdw
		CREATE EXTENSION IF NOT EXISTS postgres_fdw WITH SCHEMA public
		CREATE EXTENSION no_such_thing
		CREATE SERVER far FOREIGN DATA WRAPPER postgres_fdw
		CREATE SERVER IF NOT EXISTS far FOREIGN DATA WRAPPER postgres_fdw
		CREATE SERVER s FOREIGN DATA WRAPPER other
		CREATE SERVER s FOREIGN DATA WRAPPER postgres_fdw OPTIONS (colour 'red')
		CREATE SERVER s FOREIGN DATA WRAPPER postgres_fdw OPTIONS (password 'x')
		CREATE SERVER s FOREIGN DATA WRAPPER postgres_fdw OPTIONS (port '1', port '2')
		CREATE SERVER s FOREIGN DATA WRAPPER postgres_fdw OPTIONS (fetch_size '0')
		CREATE SERVER s FOREIGN DATA WRAPPER postgres_fdw OPTIONS (updatable 'perhaps')
		CREATE SERVER s TYPE 'kind' VERSION '1' FOREIGN DATA WRAPPER postgres_fdw OPTIONS ($ADDRESS, fetch_size '10')
		ALTER SERVER s VERSION '2' OPTIONS (SET fetch_size '20', ADD batch_size '5', DROP application_name)
		ALTER SERVER s OPTIONS (DROP sslmode)
		ALTER SERVER s OPTIONS (ADD port '1')
		ALTER SERVER s RENAME TO far
		ALTER SERVER s RENAME TO second
		ALTER SERVER s VERSION NULL
		COMMENT ON SERVER second IS 'noted'
		SELECT srvname, srvtype, srvversion, srvoptions, fdwname, obj_description(s.oid, 'pg_foreign_server') FROM pg_foreign_server s JOIN pg_foreign_data_wrapper w ON w.oid = srvfdw
		CREATE FOREIGN TABLE f (key int OPTIONS (column_name 'k') NOT NULL, v text DEFAULT 'none' CHECK (v <> '')) SERVER second OPTIONS (table_name 't')
		SELECT * FROM f
		CREATE USER MAPPING FOR PUBLIC SERVER second OPTIONS (host 'x')
		CREATE USER MAPPING FOR PUBLIC SERVER second OPTIONS ($LOGIN)
		CREATE USER MAPPING FOR PUBLIC SERVER second
		CREATE USER MAPPING IF NOT EXISTS FOR PUBLIC SERVER second
		CREATE USER MAPPING FOR nobody_at_all SERVER second
		ALTER USER MAPPING FOR CURRENT_USER SERVER second OPTIONS (SET user 'x')
		SELECT srvname, usename, umoptions FROM pg_user_mappings WHERE umuser = 0
		SELECT * FROM f
		CREATE FOREIGN TABLE f () SERVER second
		CREATE FOREIGN TABLE IF NOT EXISTS f () SERVER second
		CREATE FOREIGN TABLE g (k int) SERVER missing
		CREATE FOREIGN TABLE g (k int PRIMARY KEY) SERVER far
		CREATE FOREIGN TABLE g (k int OPTIONS (table_name 't')) SERVER far
		CREATE FOREIGN TABLE g (k int) SERVER far OPTIONS (column_name 't')
		CREATE FOREIGN TABLE g (k int, absent int) SERVER far
		SELECT k FROM g
		ALTER FOREIGN TABLE g OPTIONS (ADD table_name 't')
		SELECT k FROM g
		SELECT absent FROM g
		ALTER FOREIGN TABLE g ALTER absent OPTIONS (ADD column_name 'k'), ADD COLUMN w text OPTIONS (column_name 'v'), DROP COLUMN k
		ALTER FOREIGN TABLE g ALTER absent TYPE bigint, ALTER w SET NOT NULL, ADD CHECK (w = 'never checked')
		ALTER FOREIGN TABLE g RENAME absent TO present
		ALTER FOREIGN TABLE g RENAME TO h
		SELECT *, pg_typeof(present) FROM h
		SELECT relname, relkind, ftoptions FROM pg_class c JOIN pg_foreign_table ON ftrelid = c.oid
		SELECT attname, attfdwoptions FROM pg_attribute WHERE attrelid = 'h'::regclass AND attnum > 0 AND NOT attisdropped
		SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = 'public'
		SELECT foreign_table_name, foreign_server_name FROM information_schema.foreign_tables
		CREATE INDEX ON f (key)
		CREATE TABLE child (k int REFERENCES f (key))
		COPY f TO STDOUT
		DROP TABLE f
		CREATE VIEW v AS SELECT key FROM f
		SELECT * FROM v
		DROP FOREIGN TABLE v
		DROP FOREIGN TABLE f
		DROP SERVER second
		DROP EXTENSION postgres_fdw
		BEGIN; DROP SERVER second CASCADE; ROLLBACK
		SELECT * FROM v
		DROP SERVER second CASCADE
		SELECT * FROM v
		DROP SERVER second
		DROP SERVER IF EXISTS second
		DROP USER MAPPING IF EXISTS FOR PUBLIC SERVER second
		DROP USER MAPPING FOR PUBLIC SERVER far
		DROP USER MAPPING FOR CURRENT_USER SERVER far
		DROP FOREIGN TABLE h, t
		DROP SERVER far
		DROP EXTENSION postgres_fdw
		SELECT count(*) FROM pg_foreign_data_wrapper`)
}

const everyType = `
	CREATE TABLE every (b bool, s smallint, i int, l bigint, r real, d float8, n numeric, m numeric(10,2), t text, v varchar(5), c char(3),
		day date, at timestamp(3), zoned timestamptz, clock time, span interval, raw bytea, u uuid, j json, jb jsonb, list int[], names text[]);
	INSERT INTO every VALUES
		(true, -32768, 2147483647, -9223372036854775808, 0.1, 1e-300, 123456789012345678901234567890.12345, -0.05, E'it''s \\ é', 'five5', 'a',
		 '0044-03-15 BC', '2024-02-29 23:59:59.999', '2024-03-10 07:30+00', '24:00', '-1 year 2 days -03:00', '\x00ff', gen_random_uuid(),
		 '{"b": 1,  "a": 2}', '{"b": 1, "a": [1.50]}', '{1,NULL}', '{"a,b",""}'),
		(false, 0, 0, 0, 'NaN', '-Infinity', 'NaN', 0, '', '', '', 'infinity', '-infinity', 'infinity', '00:00', '0', '', NULL, 'null', '""', '{}', '{}');
	UPDATE every SET u = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' WHERE b;
	INSERT INTO every DEFAULT VALUES;
	CREATE TABLE twin (LIKE every);
	CREATE VIEW every_view AS SELECT * FROM twin;`

func testTypes(w *world) {
	asText := strings.ReplaceAll("b,s,i,l,r,d,n,m,t,v,c,day,at,zoned,clock,span,raw,u,j,jb,list,names,", ",", " text,")
	w.compare(everyType, `
		SELECT * FROM every
		SELECT count(*) FROM every
		INSERT INTO twin SELECT * FROM every
		INSERT INTO every_view SELECT * FROM every
		CREATE FOREIGN TABLE spelled (`+strings.TrimSuffix(asText, ",")+`) SERVER far OPTIONS (table_name 'twin')
		SELECT * FROM spelled
		INSERT INTO spelled SELECT * FROM spelled
		SELECT * FROM twin
		INSERT INTO spelled (v) VALUES ('too long')
		INSERT INTO spelled (i) VALUES ('x')
		CREATE FOREIGN TABLE other (s bigint, i smallint, m numeric(5,1), v varchar(2), day text, at timestamptz, t int) SERVER far OPTIONS (table_name 'every')
		SET timezone = 'America/New_York'
		SELECT s, m, at FROM other
		SELECT i FROM other
		SELECT v FROM other
		SELECT t FROM other
		INSERT INTO other (s, at) VALUES (7, '2024-06-01 12:00')
		SELECT at FROM every WHERE s = 7
		SELECT zoned FROM every WHERE zoned::date = '2024-03-10' AND zoned < '2024-03-10 03:31' AND zoned > date '2024-03-10'
		RESET timezone`, inParallel, smallBatches)
	// postgres_fdw would test the value before it is rounded, and lose a row that it shows.
	w.near.expect("SELECT s FROM other WHERE m = -0.1", "-32768")
}

const mixedRows = `
	CREATE TABLE t (k int PRIMARY KEY, s smallint, n numeric(8,2), f real, w text, c char(4), day date, at timestamptz, b bool);
	INSERT INTO t SELECT k, k % 7, k / 3.0, k / 10.0, (ARRAY['a', 'B', 'it''s', E'back\\slash', '50%', NULL, 'é'])[k % 7 + 1], k % 3,
		date '2023-12-01' + k, timestamptz '2024-03-09 00:00+00' + k * interval '1 hour', nullif(k % 3, 2) = 1 FROM generate_series(1, 400) k;
	CREATE VIEW v AS SELECT k % 50 AS g, w FROM t;
	ANALYZE t;`

func testConditions(w *world) {
	var queries strings.Builder
	for condition := range strings.SplitSeq(
		`k = 5;k <> 5 AND k < 9;k = 5000000000;k < 2.5;k IN (1, 2, NULL);k NOT IN (1, NULL);-3 < k AND k < 3
		;n = 1.67;n > 100 OR s = 3;n * 2 > 260;f = 0.1;f = 0.1::real;f < 'NaN';w = 'it''s';w = E'back\\slash';w > 'B';w LIKE '%\%';w NOT LIKE '_'
		;w ILIKE 'b';w IS NULL;w IS NOT DISTINCT FROM NULL;w IS DISTINCT FROM 'a';w IN ('a', 'é');upper(w) = 'A';w = c;c = '1';c = '1  ';c < '1'
		;c::text = '1 ';day = '2024-01-01';extract(year FROM day) = 2023;day < timestamp '2023-12-05 10:00';at < '2024-03-10 02:30-05';b;NOT b
		;b IS NOT TRUE;coalesce(b, true);CASE WHEN s > 3 THEN k ELSE 0 END > 390;s <> 0 AND k / s = 50;k / s = 50;s * s = 36;k BETWEEN 3 AND 6
		;w = ''''; length(w) = 1;greatest(k, s) < 4;k = ANY ('{1,2}');false`, ";") {
		queries.WriteString("SELECT count(*), sum(k) FROM t WHERE " + strings.TrimSpace(condition) + "\n")
	}
	w.compare(mixedRows, queries.String()+`
		SELECT count(*) FROM (SELECT k + 1 FROM t LIMIT 7 OFFSET 2) first
		SELECT count(*) FROM (SELECT FROM t WHERE upper(w) = 'A' LIMIT 7) first
		SELECT k FROM t ORDER BY k DESC LIMIT 2`, inParallel)
}

func testJoins(w *world) {
	w.compare(mixedRows, `
		CREATE TABLE p (k bigint, w varchar(20), day date, n numeric(8,2))
		INSERT INTO p VALUES (1, 'B', '2023-12-02', 0.33), (1, 'a', NULL, 1), (7, 'it''s', '2023-12-09', NULL), (NULL, NULL, NULL, 2), (999, 'none', '1999-01-01', 5.5)
		SELECT * FROM p JOIN t USING (k)
		SELECT * FROM p LEFT JOIN t ON t.k = p.k AND t.s > 0 AND upper(t.w) = 'B'
		SELECT p.k, count(*) FROM p JOIN t USING (w) GROUP BY 1
		SELECT p.k, t.k FROM p JOIN t USING (k, day)
		SELECT p.k, t.k FROM p JOIN t USING (n)
		SELECT p.k, t.w FROM p JOIN t ON t.k = p.k + 1
		SELECT p.k, t.w FROM p JOIN t ON t.k + 1 = p.k AND t.day < p.day
		SELECT p.k, t.k FROM p FULL JOIN t USING (k) WHERE coalesce(t.k, 0) < 9
		SELECT count(*) FROM p JOIN t ON p.w IS NOT DISTINCT FROM t.w
		SELECT k FROM p WHERE EXISTS (SELECT FROM t WHERE t.k = p.k)
		SELECT k FROM p WHERE NOT EXISTS (SELECT FROM v WHERE g = k)
		SELECT k, k IN (SELECT k FROM t), w NOT IN (SELECT w FROM t WHERE t.k = p.k) FROM p
		SELECT k, (SELECT w FROM t WHERE t.k = p.k) FROM p
		SELECT k, (SELECT w FROM v WHERE g = k) FROM p
		SELECT k, w FROM t WHERE k IN (SELECT k FROM p)
		SELECT count(*) FROM t WHERE (s, w) IN (SELECT k, w FROM p) AND k > 9
		SELECT count(*), sum(b.k) FROM t a JOIN t b ON b.k = a.s JOIN v ON g = a.k
		SELECT count(*) FROM (SELECT k FROM t UNION ALL SELECT g FROM v) both_tables
		WITH RECURSIVE r AS (SELECT 400 AS k UNION SELECT t.k / 2 FROM r JOIN t USING (k)) SELECT * FROM r
		CREATE MATERIALIZED VIEW m AS SELECT g, count(*) FROM v WHERE g < 3 GROUP BY g
		REFRESH MATERIALIZED VIEW m
		SELECT * FROM m`,
		"SET apt_force_join = sparse", "SET apt_force_join = sparse;"+smallBatches+";"+inParallel,
		"SET apt_force_join = merge;"+inParallel)
}

const stock = `
	CREATE TABLE t (k int PRIMARY KEY, v varchar(5) DEFAULT 'far', n numeric(6,1) CHECK (n >= 0), twice int GENERATED ALWAYS AS (k * 2) STORED);
	INSERT INTO t VALUES (1, 'a', 1), (2, 'b', 2);
	CREATE TABLE "odd ""name" ("select" text, "A b" int);
	CREATE TABLE counted (k int GENERATED ALWAYS AS IDENTITY);
	CREATE TABLE nothing ();`

func testWrites(w *world) {
	w.compare(stock, `
		INSERT INTO t (k) VALUES (3)
		INSERT INTO t VALUES (4, 'd', 4), (1, 'again', 0)
		INSERT INTO t VALUES (4, 'd', -1)
		INSERT INTO t VALUES (4, 'd', 4), (1, 'again', 0), (4, 'again', 0) ON CONFLICT DO NOTHING
		INSERT INTO t (k, n) SELECT k + 10, n FROM t
		WITH added AS (INSERT INTO t (k) VALUES (20)) SELECT count(*) FROM t
		UPDATE t SET n = n * 1.55 + k, v = v || '!' WHERE k < 3
		UPDATE t SET v = v || 'too long' WHERE k = 1
		UPDATE t SET k = k + 100, v = DEFAULT WHERE v IS NULL AND k > 12
		UPDATE t SET (v, n) = (E'q''\\', CASE WHEN k % 2 = 0 THEN 1 ELSE NULL END) WHERE k IN (11, 12)
		UPDATE t SET k = k * 2147483647
		UPDATE t SET n = 1 / (k - 1)
		DELETE FROM t WHERE k = 3
		DELETE FROM t WHERE false
		SELECT * FROM t
		INSERT INTO "odd ""name" VALUES ('x''); DROP TABLE t; --', 1)
		UPDATE "odd ""name" o SET "A b" = o."A b" + 1 WHERE "select" = 'x''); DROP TABLE t; --'
		SELECT * FROM "odd ""name"
		INSERT INTO counted VALUES (5)
		INSERT INTO nothing SELECT FROM generate_series(1, 3)
		SELECT count(*) FROM nothing
		ALTER SERVER far OPTIONS (updatable 'false', truncatable 'false')
		DELETE FROM t
		TRUNCATE t
		ALTER FOREIGN TABLE t OPTIONS (updatable 'true', truncatable 'true')
		BEGIN READ ONLY; DELETE FROM t
		ROLLBACK
		TRUNCATE t
		SELECT count(*) FROM t`, inParallel, smallBatches)
	testUpserts(w)
}

func testTransactions(w *world) {
	w.compare(stock+"CREATE TABLE late (k int UNIQUE DEFERRABLE INITIALLY DEFERRED)", `
		CREATE TABLE here (k int)
		BEGIN; INSERT INTO t (k) VALUES (3); INSERT INTO here VALUES (3)
		SELECT k FROM t
		ROLLBACK
		SELECT k FROM t UNION ALL SELECT k FROM here
		BEGIN; SAVEPOINT a; SAVEPOINT b; INSERT INTO t (k) VALUES (3); RELEASE b; SAVEPOINT c; INSERT INTO t (k) VALUES (4)
		INSERT INTO t (k) VALUES (1)
		SELECT k FROM t
		ROLLBACK TO c
		SELECT k FROM t
		INSERT INTO t (k) VALUES (5); ROLLBACK TO c; ROLLBACK TO a; SELECT k FROM t
		INSERT INTO t (k) VALUES (6); RELEASE a; SAVEPOINT d; DELETE FROM t; SELECT 1 / 0
		ROLLBACK TO d; INSERT INTO here VALUES (6); COMMIT
		SELECT k FROM t UNION ALL SELECT k FROM here
		INSERT INTO t (k) VALUES (7); SELECT 1 / 0
		INSERT INTO t (k) SELECT 10 + 10 / (5 - g) FROM generate_series(1, 5) g
		SELECT k FROM t
		BEGIN; INSERT INTO here VALUES (8); INSERT INTO late VALUES (1), (1)
		COMMIT
		SELECT k FROM here`, inParallel)
}

func testImport(w *world) {
	w.compare(`DROP SCHEMA IF EXISTS other CASCADE; CREATE SCHEMA other;
		CREATE TABLE other.a (k int NOT NULL DEFAULT 7, v varchar(3)[] , w text COLLATE "C", at timestamp(2), c bpchar);
		CREATE VIEW other."B" AS SELECT 1 AS one;
		CREATE TABLE other.whole (k int) PARTITION BY RANGE (k);
		CREATE TABLE other.part PARTITION OF other.whole FOR VALUES FROM (0) TO (9);
		CREATE SEQUENCE other.q`, `
		IMPORT FOREIGN SCHEMA absent FROM SERVER far INTO public
		IMPORT FOREIGN SCHEMA other FROM SERVER far INTO absent
		IMPORT FOREIGN SCHEMA other FROM SERVER absent INTO public
		IMPORT FOREIGN SCHEMA other FROM SERVER far INTO public OPTIONS (import_all 'true')
		IMPORT FOREIGN SCHEMA other EXCEPT (a, absent) FROM SERVER far INTO public
		SELECT ftrelid::regclass, ftoptions FROM pg_foreign_table
		IMPORT FOREIGN SCHEMA other FROM SERVER far INTO public
		IMPORT FOREIGN SCHEMA other LIMIT TO (a, part) FROM SERVER far INTO public OPTIONS (import_default 'true')
		SELECT attname, format_type(atttypid, atttypmod), attnotnull, atthasdef, attfdwoptions FROM pg_attribute WHERE attrelid = 'a'::regclass AND attnum > 0
		INSERT INTO a DEFAULT VALUES; INSERT INTO whole VALUES (1); SELECT * FROM a, "B", part`)

	w.far.run(
		`CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN short AS varchar(2); CREATE TYPE pair AS (a int, b int);
		CREATE TABLE odd (address inet, m mood, s short, p pair); INSERT INTO odd VALUES ('10.0.0.1', 'glad', 'ab', (NULL, NULL))`)
	w.near.run("CREATE TYPE mood AS ENUM ('glad', 'sad'); IMPORT FOREIGN SCHEMA public FROM SERVER far INTO public")
	w.near.expect(
		"INSERT INTO odd SELECT * FROM odd; SELECT DISTINCT *, pg_typeof(address), pg_typeof(m), "+
			"pg_typeof(s) FROM odd WHERE m < 'sad'",
		"10.0.0.1|glad|ab|(,)|text|mood|character varying")
	w.near.run("ALTER TYPE mood ADD VALUE 'calm' BEFORE 'glad'")
	w.near.expect("SELECT count(*) FROM odd WHERE m > 'calm'", "2")
	w.near.expect("SELECT count(*) FROM apt.data_sets", "0")
}

func testRoles(w *world) {
	w.compare("CREATE TABLE t (k int); INSERT INTO t VALUES (1)", `
		CREATE ROLE clerk; GRANT ALL ON SCHEMA public TO clerk; CREATE VIEW v AS SELECT * FROM t; GRANT SELECT ON v TO clerk
		SET ROLE clerk
		SELECT * FROM v
		SELECT * FROM t
		CREATE SERVER own FOREIGN DATA WRAPPER postgres_fdw
		ALTER SERVER far OPTIONS (SET port '1')
		DROP SERVER far CASCADE
		DROP EXTENSION postgres_fdw CASCADE
		ALTER FOREIGN TABLE t OPTIONS (SET table_name 'other')
		CREATE FOREIGN TABLE f (k int) SERVER far OPTIONS (table_name 't')
		CREATE USER MAPPING FOR clerk SERVER far
		IMPORT FOREIGN SCHEMA public FROM SERVER far INTO public
		SELECT umoptions, has_server_privilege('far', 'USAGE') FROM pg_user_mappings
		RESET ROLE; GRANT USAGE ON FOREIGN SERVER far TO clerk; SET ROLE clerk
		CREATE FOREIGN TABLE f (k int) SERVER far OPTIONS (table_name 't')
		SELECT * FROM f
		CREATE USER MAPPING FOR PUBLIC SERVER far
		CREATE USER MAPPING FOR clerk SERVER far OPTIONS (password_required 'false')
		CREATE USER MAPPING FOR clerk SERVER far OPTIONS (sslkey 'key')
		CREATE USER MAPPING FOR clerk SERVER far
		SELECT * FROM f
		ALTER USER MAPPING FOR clerk SERVER far OPTIONS (user 'postgres', password 'wrong')
		SELECT * FROM f
		ALTER USER MAPPING FOR clerk SERVER far OPTIONS (DROP user, DROP password, $LOGIN)
		SELECT * FROM f
		SELECT usename = 'clerk', umoptions FROM pg_user_mappings
		RESET ROLE; REVOKE USAGE ON FOREIGN SERVER far FROM clerk; SET ROLE clerk; SELECT umoptions FROM pg_user_mappings
		RESET ROLE; DROP FOREIGN TABLE f; REVOKE ALL ON SCHEMA public FROM clerk; REVOKE ALL ON v FROM clerk
		DROP ROLE clerk
		ALTER SERVER far OWNER TO clerk; REASSIGN OWNED BY clerk TO CURRENT_USER; DROP OWNED BY clerk; DROP ROLE clerk
		SELECT count(*) FROM pg_user_mappings`)
}
