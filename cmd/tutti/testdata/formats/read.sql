SET TimeZone = 'UTC';
SELECT count(*), md5(string_agg(f::text, ',' ORDER BY n)) FROM shop.facts f;
SELECT * FROM shop.kinds ORDER BY size;
SELECT name, t.total, k.total FROM shop.totals t JOIN shop.kept k USING (name) ORDER BY name;
SELECT kind, count(*), max(n) FROM shop.hashed GROUP BY kind ORDER BY kind;
SELECT shop.twice(21), has_table_privilege('reader', 'shop.totals', 'SELECT'), obj_description('shop.facts'::regclass, 'pg_class');
SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'shop'::regnamespace AND contype <> 'n' ORDER BY 1;
INSERT INTO shop.kinds (name) VALUES ('four') RETURNING id > 3 AS is_new, size;
