DROP DATABASE IF EXISTS corners
CREATE DATABASE corners COLLATE utf8mb4_0900_ai_ci
USE corners
CREATE TABLE j (id int, j json)
INSERT INTO j VALUES (1,'true'),(2,'false'),(3,'1'),(4,'"1"'),(5,'null'),(6,'1234567890123456789'),(7,'2.50'),(8,'"12.7abc"'),(9,'[1]'),(10,'1e2'),(11,'-3.5'),(12,'"A"'),(13,'0'),(14,'0.1234567890123456789'),(15,NULL)
SELECT id, j = TRUE, j != TRUE, j <=> FALSE, j = (1 = 1), j = (SELECT TRUE), j = IF(1, TRUE, FALSE), j IN (TRUE, 5), j IN (1, 'A'), j IN ('a', '1'), (j, 1) = (TRUE, 1), j = 2.5, j = 2.5e0, NULLIF(j, TRUE) IS NULL, j IN (SELECT TRUE) FROM j ORDER BY id
SELECT id, CASE j WHEN TRUE THEN 1 ELSE 0 END a, CASE j WHEN 'A' THEN 1 WHEN '"A"' THEN 2 ELSE 0 END b, FIELD(j, 1, 100) c, j IS TRUE, j IS FALSE, NOT j, j AND 1, j XOR 0, IF(j, 1, 0), CASE WHEN j THEN 1 ELSE 0 END d FROM j ORDER BY id
SELECT id, CAST(j AS SIGNED), CAST(j AS DECIMAL(30,3)), CONCAT(j + 0), CAST(j AS CHAR), j->>'$', j DIV 1, COALESCE(j, 1) FROM j ORDER BY id
SELECT CAST(j AS UNSIGNED), j | 0, CAST(j->'$[0]' AS SIGNED) FROM j WHERE id = 6
SELECT j = b FROM j, (SELECT TRUE b) x WHERE id = 1
SELECT CAST(TRUE AS JSON), CAST(1.50 AS JSON), CAST(1e2 AS JSON), CAST(-TRUE AS JSON), CAST(ISNULL(1) AS JSON), CONCAT(CAST('[1.10, 1E+2, 1e16, 1.234e15, 1.5e-20, 1e-7, "1.10\\"2.0", 18446744073709551615]' AS JSON)), '1234567890123456789' DIV 1
CREATE TABLE n (a bigint, d decimal(30,2))
INSERT INTO n SELECT j, j FROM j WHERE id IN (1, 4, 6, 7)
SELECT * FROM n ORDER BY a, d
DELETE FROM j WHERE j->'$' != TRUE
SELECT id FROM j ORDER BY id
BEGIN
INSERT INTO n VALUES (50, 50)
CREATE TEMPORARY TABLE j (a int)
CREATE TEMPORARY TABLE copied AS SELECT a FROM n
INSERT INTO j VALUES (1)
SET time_zone = '+03:00'
ROLLBACK
SELECT (SELECT COUNT(*) FROM n WHERE a = 50) n, (SELECT COUNT(a) FROM j) j, (SELECT COUNT(*) FROM copied) copied, @@time_zone
BEGIN
INSERT INTO n VALUES (50, 50)
SAVEPOINT s
DROP TEMPORARY TABLE j
SET time_zone = '+04:00'
ROLLBACK TO s
SELECT COUNT(id), @@time_zone FROM j
ROLLBACK
SELECT (SELECT COUNT(*) FROM n WHERE a = 50) n, COUNT(id), @@time_zone FROM j
SELECT CONVERT_TZ('2024-07-01 12:00:00', 'UTC', 'CET') a, CONVERT_TZ('2024-07-01 12:00:00', 'EET', 'utc') b, CONVERT_TZ('2024-10-27 02:30:00', 'Europe/Berlin', 'UTC') c, CONVERT_TZ('2024-03-31 02:30:00.5', 'Europe/Berlin', 'UTC') d, CONVERT_TZ('1960-01-01 00:00:00', '+00:00', '+01:00') e, CONVERT_TZ('3001-01-19 00:00:00', '+00:00', '+01:00') f, CONVERT_TZ('2024-04-07 01:45:00', 'Australia/Lord_Howe', 'UTC') g
SET time_zone = '+00:00'
CREATE TABLE ts (id int, t timestamp NULL, u timestamp NULL)
INSERT INTO ts (id, t) VALUES (1, '2024-10-27 01:10:00')
SET time_zone = 'Europe/Berlin'
INSERT INTO ts (id, t) VALUES (2, '2024-10-27 02:30:00')
INSERT INTO ts (id, t) VALUES (3, CONCAT('2024-10-27 ', '02:40:00'))
UPDATE ts SET u = t
CREATE TABLE ts_copy AS SELECT id, t FROM ts
CREATE VIEW ts_view AS SELECT id, u FROM ts
SELECT id, t, UNIX_TIMESTAMP(t), UNIX_TIMESTAMP(u) FROM ts ORDER BY t
SELECT UNIX_TIMESTAMP(t), UNIX_TIMESTAMP(u) FROM (SELECT t, u FROM ts_copy JOIN ts_view USING (id)) x ORDER BY 1
SELECT CONCAT(t) c, COUNT(*) FROM (SELECT DISTINCT t FROM ts) x GROUP BY t ORDER BY c
SELECT UNIX_TIMESTAMP('2024-10-27 02:30:00'), UNIX_TIMESTAMP('2024-03-31 02:30:00'), UNIX_TIMESTAMP('3002-01-01'), UNIX_TIMESTAMP('1970-01-01 01:00:00.5')
SET time_zone = '+00:00'
SELECT * FROM ts_copy ORDER BY id
CREATE TABLE many (id int PRIMARY KEY, a double, b double)
INSERT INTO many (id) WITH RECURSIVE s (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < 900) SELECT i FROM s
SELECT COUNT(CASE FLOOR(RAND() * 3) WHEN 0 THEN 1 WHEN 1 THEN 1 WHEN 2 THEN 1 END) a, SUM(FLOOR(RAND() * 2) * 10 BETWEEN 1 AND 9) b, MIN(FIELD(FLOOR(RAND() * 2), 0, 1)) d, MIN(FLOOR(RAND() * 2) IN (0, '1.0')) e, MIN(SQRT(RAND() - 0.5) >= 0) f FROM many
SELECT COUNT(*) FROM many WHERE FLOOR(RAND() * 2) * 10 BETWEEN 1 AND 9
SELECT COUNT(*) FROM many WHERE (SELECT FLOOR(RAND() * 2) * 10 + many.id * 0) BETWEEN 1 AND 9
SELECT COUNT(c) FROM (SELECT CASE FLOOR(RAND() * 2) WHEN 0 THEN 'a' WHEN 1 THEN 'b' END c FROM many LIMIT 900) x
UPDATE many SET a = RAND(), b = a
SELECT SUM(a = b), COUNT(DISTINCT a) > 800 FROM many
INSERT INTO many VALUES (901, CASE FLOOR(RAND() * 2) WHEN 0 THEN 1 WHEN 1 THEN 1 END, SQRT(RAND()) <= 1)
SELECT * FROM many WHERE id = 901
CREATE TABLE c (usual char(5), padded char(5) COLLATE utf8mb4_general_ci, old char(5) CHARACTER SET utf8mb3)
INSERT INTO c VALUES ('ab', 'ab', 'ab')
SELECT usual = 'ab  ', padded = 'ab  ', old = 'ab  ', old IN ('ab ', 'x'), padded LIKE 'ab ' FROM c
CREATE TABLE added (n int, s char(1) COLLATE utf8mb4_general_ci) COLLATE utf8mb4_bin
ALTER TABLE added ADD t char(1) DEFAULT 'a'
INSERT INTO added (n) VALUES (1)
SELECT t = 'A' FROM added
SET @a = 5, @d = 1.50, @t = TRUE, @sum = (SELECT SUM(n) FROM added)
SET @a = 1, @b = @a, group_concat_max_len = 2000, @c = @@group_concat_max_len
SELECT @a, @b, @c, @d, @d * 2, @d / 7, @sum / 7, ROUND(@d, 4), CONCAT(@d), COALESCE(@d, 1), IF(1, @d, 1), -@d, CAST(@t AS JSON)
SELECT IF(n, 1, 2.5), CONCAT(IF(n, 1.5, 2.555)), CONCAT(CASE WHEN n THEN n ELSE 2.5 END), IF(n, 1, 2.5) + 1, COALESCE(n, 2.5) FROM added
SELECT CEIL(LOG2(536870912)), SUM(LOG2(POW(2, id)) = id), MIN(LOG10(POW(10, id % 22)) = id % 22) FROM many
SELECT EXTRACT(HOUR FROM t), EXTRACT(MINUTE FROM t), EXTRACT(SECOND FROM t), EXTRACT(MICROSECOND FROM t), HOUR(t), MINUTE(t), SECOND(t), MICROSECOND(t) FROM (SELECT TIME '-01:30:05.5' t) x
CREATE TABLE parent (id int PRIMARY KEY, code varchar(5) UNIQUE, n int DEFAULT 7)
CREATE TABLE gone (p int, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE)
CREATE TABLE cleared (p int, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE SET NULL)
CREATE VIEW codes AS SELECT id, code FROM parent
CREATE VIEW upper_codes AS SELECT UPPER(code) c FROM codes
INSERT INTO parent VALUES (1, 'a', 0), (2, 'b', 0), (3, 'c', 0)
INSERT INTO gone VALUES (1), (2), (3)
INSERT INTO cleared VALUES (1), (2), (3)
REPLACE INTO parent (id, code) VALUES (1, 'B'), (4, 'd')
SELECT *, (SELECT GROUP_CONCAT(p) FROM gone) g, (SELECT SUM(p IS NULL) FROM cleared) c FROM parent ORDER BY id
SET foreign_key_checks = 0, unique_checks = 0
DROP TABLE IF EXISTS parent
CREATE TABLE parent (id int PRIMARY KEY, code varchar(9) UNIQUE, more int)
LOCK TABLES parent WRITE
INSERT INTO parent VALUES (3, 'longer', 1), (5, 'e', 1)
UNLOCK TABLES
SET foreign_key_checks = 1, unique_checks = 1
SELECT * FROM upper_codes ORDER BY c
DELETE FROM parent WHERE id = 3
SELECT (SELECT COUNT(*) FROM gone) g, (SELECT COUNT(p) FROM cleared) c
CREATE TABLE live (v int)
CREATE TABLE fresh (v int)
INSERT INTO fresh VALUES (2)
CREATE VIEW reader AS SELECT v FROM live
RENAME TABLE live TO stale, fresh TO live
SELECT * FROM reader
DROP TABLE live
CREATE TABLE live AS SELECT v + 0 AS w, v FROM stale
SELECT COUNT(*) FROM reader
