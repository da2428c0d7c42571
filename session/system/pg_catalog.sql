CREATE VIEW pg_roles AS
SELECT r.oid, rolname, rolsuper, rolinherit, rolcreaterole, rolcreatedb, rolcanlogin, rolreplication, rolconnlimit,
       '********' AS rolpassword, rolvaliduntil, rolbypassrls, s.setconfig AS rolconfig
FROM pg_authid r LEFT JOIN pg_db_role_setting s ON s.setrole = r.oid;

CREATE VIEW pg_user AS
SELECT rolname AS usename, oid AS usesysid, rolcreatedb AS usecreatedb, rolsuper AS usesuper, rolreplication AS userepl,
       rolbypassrls AS usebypassrls, rolpassword AS passwd, rolvaliduntil AS valuntil, rolconfig AS useconfig
FROM pg_roles WHERE rolcanlogin;

CREATE VIEW pg_shadow AS
SELECT usename, usesysid, usecreatedb, usesuper, userepl, usebypassrls, valuntil, useconfig FROM pg_user;

CREATE VIEW pg_group AS
SELECT rolname AS groname, r.oid AS grosysid, ARRAY(SELECT member FROM pg_auth_members WHERE roleid = r.oid) AS grolist
FROM pg_authid r WHERE NOT rolcanlogin;

CREATE VIEW pg_tables AS
SELECT nspname AS schemaname, relname AS tablename, pg_get_userbyid(relowner) AS tableowner, relhasindex AS hasindexes,
       relhasrules AS hasrules, relhastriggers AS hastriggers, relrowsecurity AS rowsecurity
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind = 'r';

CREATE VIEW pg_views AS
SELECT nspname AS schemaname, relname AS viewname, pg_get_userbyid(relowner) AS viewowner, pg_get_viewdef(c.oid) AS definition
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind = 'v';

CREATE VIEW pg_matviews AS
SELECT nspname AS schemaname, relname AS matviewname, pg_get_userbyid(relowner) AS matviewowner, relhasindex AS hasindexes,
       relispopulated AS ispopulated, pg_get_viewdef(c.oid) AS definition
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind = 'm';

CREATE VIEW pg_indexes AS
SELECT nspname AS schemaname, t.relname AS tablename, i.relname AS indexname, pg_get_indexdef(i.oid) AS indexdef
FROM pg_index JOIN pg_class t ON t.oid = indrelid JOIN pg_class i ON i.oid = indexrelid JOIN pg_namespace n ON n.oid = t.relnamespace;

CREATE VIEW pg_sequences AS
SELECT nspname AS schemaname, relname AS sequencename, pg_get_userbyid(relowner) AS sequenceowner, seqtypid AS data_type,
       seqstart AS start_value, seqmin AS min_value, seqmax AS max_value, seqincrement AS increment_by, seqcycle AS cycle,
       seqcache AS cache_size, pg_sequence_last_value(c.oid) AS last_value
FROM pg_sequence JOIN pg_class c ON c.oid = seqrelid JOIN pg_namespace n ON n.oid = relnamespace
WHERE NOT pg_is_other_temp_schema(n.oid);

-- Scans and writes are not counted, so those columns are null in the statistics views.
CREATE VIEW pg_stat_all_tables AS
SELECT c.oid AS relid, nspname AS schemaname, relname, pg_stat_get_live_tuples(c.oid) AS n_live_tup
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind IN ('r', 'm');

CREATE VIEW pg_stat_user_tables AS
SELECT * FROM pg_stat_all_tables WHERE schemaname <> 'pg_catalog';

CREATE VIEW pg_statio_user_tables AS
SELECT relid, schemaname, relname FROM pg_stat_user_tables;

CREATE VIEW pg_stat_all_indexes AS
SELECT indrelid AS relid, indexrelid, nspname AS schemaname, t.relname, i.relname AS indexrelname
FROM pg_index JOIN pg_class t ON t.oid = indrelid JOIN pg_class i ON i.oid = indexrelid JOIN pg_namespace n ON n.oid = t.relnamespace;

CREATE VIEW pg_stat_user_indexes AS
SELECT * FROM pg_stat_all_indexes;

CREATE VIEW pg_stat_database AS
SELECT d.oid AS datid, datname, (SELECT count(*) FROM pg_stat_activity a WHERE a.datid = d.oid) AS numbackends FROM pg_database d;
