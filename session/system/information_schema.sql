CREATE VIEW information_schema_catalog_name AS
SELECT current_database() AS catalog_name;

CREATE VIEW schemata AS
SELECT current_database() AS catalog_name, nspname AS schema_name, pg_get_userbyid(nspowner) AS schema_owner
FROM pg_namespace WHERE information_schema._pg_may_use_schema(oid);

CREATE VIEW tables AS
SELECT current_database() AS table_catalog, n.nspname AS table_schema, c.relname AS table_name,
       CASE WHEN relpersistence = 't' THEN 'LOCAL TEMPORARY' WHEN relkind = 'r' THEN 'BASE TABLE'
            WHEN relkind = 'f' THEN 'FOREIGN' ELSE 'VIEW' END AS table_type,
       CASE WHEN relkind <> 'v' THEN 'YES' ELSE 'NO' END AS is_insertable_into, 'NO' AS is_typed
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE relkind IN ('r', 'v', 'f') AND information_schema._pg_may_see(c.oid);

CREATE VIEW views AS
SELECT current_database() AS table_catalog, n.nspname AS table_schema, c.relname AS table_name,
       CASE WHEN information_schema._pg_acts_as(relowner) THEN pg_get_viewdef(c.oid) END AS view_definition,
       'NONE' AS check_option, 'NO' AS is_updatable, 'NO' AS is_insertable_into,
       'NO' AS is_trigger_updatable, 'NO' AS is_trigger_deletable, 'NO' AS is_trigger_insertable_into
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE relkind = 'v' AND information_schema._pg_may_see(c.oid);

CREATE VIEW view_table_usage AS
SELECT DISTINCT current_database() AS view_catalog, vn.nspname AS view_schema, v.relname AS view_name,
       current_database() AS table_catalog, n.nspname AS table_schema, c.relname AS table_name
FROM pg_depend JOIN pg_class v ON v.oid = objid JOIN pg_namespace vn ON vn.oid = v.relnamespace
JOIN pg_class c ON c.oid = refobjid JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE classid = 'pg_catalog.pg_rewrite'::regclass AND deptype = 'n' AND v.relkind = 'v' AND c.relkind IN ('r', 'v', 'f')
  AND information_schema._pg_acts_as(c.relowner);

CREATE VIEW columns AS
SELECT current_database() AS table_catalog, n.nspname AS table_schema, c.relname AS table_name,
       attname AS column_name, attnum AS ordinal_position, attnum AS dtd_identifier,
       CASE WHEN attgenerated = '' THEN pg_get_expr(adbin, adrelid) END AS column_default,
       CASE WHEN NOT attnotnull THEN 'YES' ELSE 'NO' END AS is_nullable,
       information_schema._pg_data_type(atttypid) AS data_type,
       information_schema._pg_char_max_length(atttypid, atttypmod) AS character_maximum_length,
       information_schema._pg_char_octet_length(atttypid, atttypmod) AS character_octet_length,
       information_schema._pg_numeric_precision(atttypid, atttypmod) AS numeric_precision,
       information_schema._pg_numeric_precision_radix(atttypid, atttypmod) AS numeric_precision_radix,
       information_schema._pg_numeric_scale(atttypid, atttypmod) AS numeric_scale,
       information_schema._pg_datetime_precision(atttypid, atttypmod) AS datetime_precision,
       information_schema._pg_interval_type(atttypid, atttypmod) AS interval_type,
       CASE WHEN collname IS NOT NULL THEN current_database() END AS collation_catalog,
       CASE WHEN collname IS NOT NULL THEN 'pg_catalog' END AS collation_schema, collname AS collation_name,
       current_database() AS udt_catalog, tn.nspname AS udt_schema, typname AS udt_name,
       'NO' AS is_self_referencing, CASE WHEN attidentity <> '' THEN 'YES' ELSE 'NO' END AS is_identity,
       CASE attidentity WHEN 'a' THEN 'ALWAYS' WHEN 'd' THEN 'BY DEFAULT' END AS identity_generation,
       seqstart AS identity_start, seqincrement AS identity_increment, seqmax AS identity_maximum, seqmin AS identity_minimum,
       CASE WHEN seqcycle THEN 'YES' ELSE 'NO' END AS identity_cycle,
       CASE WHEN attgenerated = '' THEN 'NEVER' ELSE 'ALWAYS' END AS is_generated,
       CASE WHEN attgenerated <> '' THEN pg_get_expr(adbin, adrelid) END AS generation_expression,
       CASE WHEN relkind <> 'v' THEN 'YES' ELSE 'NO' END AS is_updatable
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace JOIN pg_attribute ON attrelid = c.oid AND NOT attisdropped
JOIN pg_type t ON t.oid = atttypid JOIN pg_namespace tn ON tn.oid = typnamespace
LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
LEFT JOIN pg_collation l ON l.oid = attcollation AND collname <> 'default'
LEFT JOIN (pg_catalog.pg_depend JOIN pg_sequence ON seqrelid = objid AND deptype = 'i') ON refobjid = attrelid AND refobjsubid = attnum
WHERE relkind IN ('r', 'v', 'f') AND information_schema._pg_may_see(c.oid);

CREATE VIEW column_udt_usage AS
SELECT udt_catalog, udt_schema, udt_name, table_catalog, table_schema, table_name, column_name FROM information_schema.columns;

CREATE VIEW sequences AS
SELECT current_database() AS sequence_catalog, n.nspname AS sequence_schema, c.relname AS sequence_name,
       format_type(seqtypid, NULL) AS data_type, information_schema._pg_numeric_precision(seqtypid, -1) AS numeric_precision,
       2 AS numeric_precision_radix, 0 AS numeric_scale, seqstart AS start_value, seqmin AS minimum_value,
       seqmax AS maximum_value, seqincrement AS increment, CASE WHEN seqcycle THEN 'YES' ELSE 'NO' END AS cycle_option
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace JOIN pg_sequence ON seqrelid = c.oid
WHERE NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'i') AND information_schema._pg_may_see(c.oid);

CREATE VIEW table_constraints AS
SELECT current_database() AS constraint_catalog, n.nspname AS constraint_schema, conname AS constraint_name,
       current_database() AS table_catalog, n.nspname AS table_schema, c.relname AS table_name,
       CASE contype WHEN 'p' THEN 'PRIMARY KEY' WHEN 'u' THEN 'UNIQUE' WHEN 'f' THEN 'FOREIGN KEY' ELSE 'CHECK' END AS constraint_type,
       CASE WHEN condeferrable THEN 'YES' ELSE 'NO' END AS is_deferrable,
       CASE WHEN condeferred THEN 'YES' ELSE 'NO' END AS initially_deferred, 'YES' AS enforced,
       CASE WHEN contype = 'u' THEN CASE WHEN NOT indnullsnotdistinct THEN 'YES' ELSE 'NO' END END AS nulls_distinct
FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_index ON indexrelid = conindid
WHERE information_schema._pg_may_see(c.oid);

CREATE VIEW check_constraints AS
SELECT current_database() AS constraint_catalog, n.nspname AS constraint_schema, conname AS constraint_name,
       CASE contype WHEN 'c' THEN pg_get_expr(conbin, conrelid) ELSE attname || ' IS NOT NULL' END AS check_clause
FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
WHERE contype IN ('c', 'n') AND information_schema._pg_acts_as(relowner);

CREATE VIEW key_column_usage AS
SELECT current_database() AS constraint_catalog, n.nspname AS constraint_schema, conname AS constraint_name,
       current_database() AS table_catalog, n.nspname AS table_schema, c.relname AS table_name,
       attname AS column_name, place AS ordinal_position,
       array_position(indkey::smallint[], confkey[place]) + 1 AS position_in_unique_constraint
FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_index ON indexrelid = conindid CROSS JOIN unnest(conkey) WITH ORDINALITY AS keyed (number, place)
JOIN pg_attribute ON attrelid = conrelid AND attnum = number
WHERE information_schema._pg_may_see(c.oid);

CREATE VIEW referential_constraints AS
SELECT current_database() AS constraint_catalog, n.nspname AS constraint_schema, k.conname AS constraint_name,
       CASE WHEN u.oid IS NOT NULL THEN current_database() END AS unique_constraint_catalog,
       un.nspname AS unique_constraint_schema, u.conname AS unique_constraint_name,
       CASE k.confmatchtype WHEN 'f' THEN 'FULL' ELSE 'NONE' END AS match_option,
       CASE k.confupdtype WHEN 'c' THEN 'CASCADE' WHEN 'n' THEN 'SET NULL' WHEN 'd' THEN 'SET DEFAULT' WHEN 'r' THEN 'RESTRICT' ELSE 'NO ACTION' END AS update_rule,
       CASE k.confdeltype WHEN 'c' THEN 'CASCADE' WHEN 'n' THEN 'SET NULL' WHEN 'd' THEN 'SET DEFAULT' WHEN 'r' THEN 'RESTRICT' ELSE 'NO ACTION' END AS delete_rule
FROM pg_constraint k JOIN pg_namespace n ON n.oid = k.connamespace
LEFT JOIN pg_constraint u ON u.conindid = k.conindid AND u.contype <> 'f' LEFT JOIN pg_namespace un ON un.oid = u.connamespace
WHERE k.contype = 'f' AND information_schema._pg_may_see(k.conrelid);

CREATE VIEW constraint_column_usage AS
SELECT current_database() AS table_catalog, n.nspname AS table_schema, c.relname AS table_name, attname AS column_name,
       current_database() AS constraint_catalog, kn.nspname AS constraint_schema, conname AS constraint_name
FROM pg_constraint JOIN pg_namespace kn ON kn.oid = connamespace
JOIN pg_class c ON c.oid = CASE contype WHEN 'f' THEN confrelid ELSE conrelid END JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_attribute ON attrelid = c.oid AND attnum = ANY (coalesce(confkey, conkey))
WHERE information_schema._pg_acts_as(relowner);

CREATE VIEW constraint_table_usage AS
SELECT current_database() AS table_catalog, n.nspname AS table_schema, c.relname AS table_name,
       current_database() AS constraint_catalog, kn.nspname AS constraint_schema, conname AS constraint_name
FROM pg_constraint JOIN pg_namespace kn ON kn.oid = connamespace
JOIN pg_class c ON c.oid = CASE contype WHEN 'f' THEN confrelid ELSE conrelid END JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE contype IN ('p', 'u', 'f') AND information_schema._pg_acts_as(relowner);

CREATE VIEW table_privileges AS
SELECT pg_get_userbyid(grantor) AS grantor, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE pg_get_userbyid(grantee) END AS grantee,
       current_database() AS table_catalog, n.nspname AS table_schema, c.relname AS table_name, privilege_type,
       CASE WHEN is_grantable OR grantee = relowner THEN 'YES' ELSE 'NO' END AS is_grantable,
       CASE WHEN privilege_type = 'SELECT' THEN 'YES' ELSE 'NO' END AS with_hierarchy
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace CROSS JOIN aclexplode(coalesce(relacl, acldefault('r', relowner)))
WHERE relkind IN ('r', 'v', 'f') AND privilege_type <> 'MAINTAIN'
  AND (grantee = 0 OR information_schema._pg_acts_as(grantee) OR information_schema._pg_acts_as(grantor));

CREATE VIEW role_table_grants AS
SELECT * FROM information_schema.table_privileges
WHERE grantee <> 'PUBLIC' OR grantor IN (SELECT role_name FROM information_schema.enabled_roles);

CREATE VIEW column_privileges AS
SELECT grantor, grantee, table_catalog, table_schema, table_name, column_name, privilege_type, is_grantable
FROM information_schema.table_privileges JOIN information_schema.columns USING (table_catalog, table_schema, table_name)
WHERE privilege_type IN ('SELECT', 'INSERT', 'UPDATE', 'REFERENCES');

CREATE VIEW role_column_grants AS
SELECT * FROM information_schema.column_privileges
WHERE grantee <> 'PUBLIC' OR grantor IN (SELECT role_name FROM information_schema.enabled_roles);

CREATE VIEW enabled_roles AS
SELECT rolname AS role_name FROM pg_authid WHERE information_schema._pg_acts_as(oid);

CREATE VIEW applicable_roles AS
SELECT pg_get_userbyid(member) AS grantee, pg_get_userbyid(roleid) AS role_name, CASE WHEN admin_option THEN 'YES' ELSE 'NO' END AS is_grantable
FROM pg_auth_members WHERE information_schema._pg_acts_as(member);

CREATE VIEW routines AS
SELECT current_database() AS specific_catalog, n.nspname AS specific_schema, proname || '_' || p.oid AS specific_name,
       current_database() AS routine_catalog, n.nspname AS routine_schema, proname AS routine_name,
       CASE prokind WHEN 'f' THEN 'FUNCTION' END AS routine_type, information_schema._pg_data_type(prorettype) AS data_type,
       current_database() AS type_udt_catalog, tn.nspname AS type_udt_schema, typname AS type_udt_name, 0 AS dtd_identifier,
       CASE lanname WHEN 'sql' THEN 'SQL' ELSE 'EXTERNAL' END AS routine_body, upper(lanname) AS external_language,
       CASE WHEN information_schema._pg_acts_as(proowner) THEN prosrc END AS routine_definition,
       'GENERAL' AS parameter_style, CASE WHEN provolatile = 'i' THEN 'YES' ELSE 'NO' END AS is_deterministic,
       'MODIFIES' AS sql_data_access, CASE WHEN proisstrict THEN 'YES' ELSE 'NO' END AS is_null_call,
       'YES' AS schema_level_routine, 0 AS max_dynamic_result_sets, 'INVOKER' AS security_type, 'NO' AS as_locator, 'NO' AS is_udt_dependent
FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace JOIN pg_language l ON l.oid = prolang
JOIN pg_type t ON t.oid = prorettype JOIN pg_namespace tn ON tn.oid = typnamespace;

CREATE VIEW parameters AS
SELECT current_database() AS specific_catalog, n.nspname AS specific_schema, proname || '_' || p.oid AS specific_name,
       place AS ordinal_position, place AS dtd_identifier, 'NO' AS is_result, 'NO' AS as_locator,
       CASE WHEN proargmodes[place] IN ('o', 't') THEN 'OUT' ELSE 'IN' END AS parameter_mode,
       nullif(proargnames[place], '') AS parameter_name, information_schema._pg_data_type(t.oid) AS data_type,
       current_database() AS udt_catalog, tn.nspname AS udt_schema, typname AS udt_name,
       pg_get_function_arg_default(p.oid, place::integer) AS parameter_default
FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
CROSS JOIN unnest(coalesce(proallargtypes, proargtypes::oid[])) WITH ORDINALITY AS argument (type, place)
JOIN pg_type t ON t.oid = argument.type JOIN pg_namespace tn ON tn.oid = typnamespace;

CREATE VIEW character_sets AS
SELECT 'UTF8' AS character_set_name, 'UCS' AS character_repertoire, 'UTF8' AS form_of_use, current_database() AS default_collate_catalog;

CREATE VIEW collations AS
SELECT current_database() AS collation_catalog, 'pg_catalog' AS collation_schema, collname AS collation_name, 'NO PAD' AS pad_attribute FROM pg_collation;

CREATE VIEW foreign_tables AS
SELECT current_database() AS foreign_table_catalog, nspname AS foreign_table_schema, relname AS foreign_table_name,
       current_database() AS foreign_server_catalog, srvname AS foreign_server_name
FROM pg_foreign_table JOIN pg_class c ON c.oid = ftrelid JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_foreign_server s ON s.oid = ftserver
WHERE information_schema._pg_may_see(c.oid);

CREATE VIEW foreign_servers AS
SELECT current_database() AS foreign_server_catalog, srvname AS foreign_server_name, current_database() AS foreign_data_wrapper_catalog,
       fdwname AS foreign_data_wrapper_name, srvtype AS foreign_server_type, srvversion AS foreign_server_version,
       pg_get_userbyid(srvowner) AS authorization_identifier
FROM pg_foreign_server s JOIN pg_foreign_data_wrapper w ON w.oid = srvfdw
WHERE information_schema._pg_acts_as(srvowner) OR has_server_privilege(s.oid, 'USAGE');
