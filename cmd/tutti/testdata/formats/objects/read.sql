\c tutti
SET TimeZone = 'UTC';
SELECT count(*), md5(string_agg(s::text, ',' ORDER BY n)) FROM shop.sales s;
SELECT * FROM shop.kinds ORDER BY size;
SELECT name, t.total, k.total FROM shop.totals t JOIN shop.kept k USING (name) ORDER BY name;
SELECT kind, count(*), max(n) FROM shop.hashed GROUP BY kind ORDER BY kind;
SELECT shop.scaled(21), (SELECT name FROM shop.of_size('medium')), enum_range(NULL::shop.size);
SELECT rolname, rolcanlogin, rolcreatedb, rolconnlimit, rolvaliduntil, rolconfig, pg_has_role(oid, 'staff', 'MEMBER'), shobj_description(oid, 'pg_authid') FROM pg_roles WHERE rolname IN ('ann', 'staff') ORDER BY 1;
SELECT datname, pg_get_userbyid(datdba) FROM pg_database ORDER BY 1;
SELECT nspowner::regrole, obj_description(oid, 'pg_namespace'), (SELECT defaclacl FROM pg_default_acl) FROM pg_namespace WHERE nspname = 'shop';
SELECT oid, relname, relkind, relowner::regrole, relacl, obj_description(oid, 'pg_class') FROM pg_class WHERE relnamespace = 'shop'::regnamespace ORDER BY relname;
SELECT table_name, column_name, udt_name, is_nullable, column_default, identity_generation, generation_expression FROM information_schema.columns WHERE table_schema = 'shop' ORDER BY table_name, ordinal_position;
SELECT col_description('shop.sales'::regclass, 3);
SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'shop'::regnamespace ORDER BY 1;
SELECT indexdef FROM pg_indexes WHERE schemaname = 'shop' ORDER BY 1;
SELECT pg_get_viewdef(name::regclass) FROM unnest(ARRAY['shop.best', 'shop.kept', 'shop.totals']) name ORDER BY name;
SELECT pg_get_functiondef(oid), proacl FROM pg_proc WHERE pronamespace = 'shop'::regnamespace ORDER BY proname;
SELECT sequencename, start_value, increment_by, max_value, cycle FROM pg_sequences ORDER BY 1;
SELECT srvname, srvoptions, srvacl, ftoptions FROM pg_foreign_server s JOIN pg_foreign_table ON ftserver = s.oid;
SELECT usename, umoptions FROM pg_user_mappings ORDER BY 1;
INSERT INTO shop.kinds (name) VALUES ('four') RETURNING id > 12, ticket > 110, size, loud, added;
DELETE FROM shop.kinds WHERE name = 'one';
SELECT count(*), (SELECT kind FROM shop.best) FROM shop.sales;
\c other
SELECT * FROM notes ORDER BY k;
SELECT usename, umoptions FROM pg_user_mappings;
\c unused
SELECT count(*) FROM pg_tables WHERE schemaname = 'public';
