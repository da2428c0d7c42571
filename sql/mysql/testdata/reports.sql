USE shop
SET NAMES utf8mb4 COLLATE utf8mb4_0900_ai_ci
SET time_zone = '-05:00'
SELECT doc->>'$.a', doc->'$.b[1]', JSON_EXTRACT(doc, '$.b[2].c'), doc->>'$.b[2].c', JSON_LENGTH(doc), JSON_LENGTH(doc, '$.a'), doc->'$.b[0]' = 1, JSON_VALID(body) FROM kinds ORDER BY id
SELECT GROUP_CONCAT(id ORDER BY general, id), GROUP_CONCAT(id ORDER BY unicode DESC, id), GROUP_CONCAT(id ORDER BY swedish, id), GROUP_CONCAT(id ORDER BY exact, id) FROM words WHERE id <> 11
SELECT GROUP_CONCAT(id ORDER BY id) FROM words GROUP BY general ORDER BY MIN(id)
SELECT COUNT(DISTINCT general), COUNT(DISTINCT unicode), COUNT(DISTINCT swedish), COUNT(DISTINCT exact), COUNT(DISTINCT general, id % 2) FROM words
SELECT id, general = 'A', unicode = 'ss', swedish = 'a', exact = 'a', general LIKE 'A', unicode LIKE 'S_', swedish LIKE '%a%', exact LIKE 'a%', general IN ('S', 'Z') FROM words ORDER BY id
SELECT id, LENGTH(swedish), LENGTH(general), CHAR_LENGTH(swedish), HEX(swedish), UPPER(general), LOWER(general), BINARY general = 'a', general COLLATE utf8mb4_bin = 'A' FROM words ORDER BY id
SELECT a.id, COUNT(b.id) FROM words a LEFT JOIN words b ON a.general = b.general GROUP BY a.id ORDER BY 1
SELECT c.name, r.name FROM customers c JOIN regions r ON r.code = c.region ORDER BY c.name
SELECT LOWER(status) s, COUNT(*), SUM(total), AVG(total), MIN(placed), MAX(weight) FROM orders GROUP BY status ORDER BY s
SELECT name FROM customers WHERE city = 'ZURICH' AND email LIKE '%@EXAMPLE.%' ORDER BY name DESC
SELECT name, city FROM customers ORDER BY city, name LIMIT 1, 3
SELECT name FROM customers ORDER BY born DESC LIMIT 2, 18446744073709551615
SELECT MIN(name), MAX(name), MIN(tier), GREATEST('a', 'B'), LEAST('a', 'B', NULL), GREATEST(1, 2.50), STRCMP('a', 'B') FROM customers
SELECT name, tier, tier + 0, tags + 0, tier = 'GOLD', tier = 2, tier > 'h', FIND_IN_SET('VIP', tags), FIELD(name, 'BOB', 'dana') FROM customers ORDER BY tier, tags DESC
SELECT tier, COUNT(*) AS n, SUM(active), SUM(city = 'paris') FROM customers GROUP BY tier HAVING n > 1 ORDER BY tier DESC
SELECT customer, SUM(total) AS total FROM orders GROUP BY customer HAVING total > 50 ORDER BY total
SELECT id, items * 2 AS twice FROM orders HAVING twice > 4 ORDER BY -twice, id
SELECT c.name, c.city, COUNT(o.id) FROM customers c LEFT JOIN orders o ON o.customer = c.CustomerID GROUP BY c.CustomerID ORDER BY c.name
SELECT YEAR(placed) y, QUARTER(placed) q, SUM(total), COUNT(*) FROM orders GROUP BY y, q WITH ROLLUP
SELECT IF(GROUPING(name), 'all', name) who, SUM(items) FROM customers JOIN orders ON customer = CustomerID GROUP BY name WITH ROLLUP ORDER BY GROUPING(name), who
SELECT tier, COUNT(*) FROM customers GROUP BY tier WITH ROLLUP
SELECT items, COUNT(*) FROM orders WHERE id < 0 GROUP BY items WITH ROLLUP
SELECT DATE_FORMAT(placed, '%Y-%m') AS month, COUNT(*), ROUND(SUM(total) / COUNT(*), 2) FROM orders GROUP BY 1 ORDER BY month DESC
SELECT CASE WHEN total >= 100 THEN 'Big' WHEN total IS NULL THEN NULL ELSE "small" END size, COUNT(*) FROM orders GROUP BY size ORDER BY size
SELECT total > 50, COUNT(*) FROM orders GROUP BY total > 50 ORDER BY 1
SELECT COUNT(*) FROM (SELECT DISTINCT status FROM orders) s
SELECT DISTINCT tier, active FROM customers ORDER BY tier, active DESC
SELECT DISTINCT UPPER(status) FROM orders ORDER BY UPPER(status) DESC
SELECT COUNT(*) FROM (SELECT city FROM customers UNION SELECT 'PARIS' UNION ALL SELECT 'paris') u
SELECT name AS x, 1 AS n FROM regions UNION SELECT id, total FROM orders UNION SELECT NULL, NULL ORDER BY x DESC
(SELECT id FROM orders ORDER BY total DESC LIMIT 2) UNION ALL (SELECT CustomerID FROM customers ORDER BY name LIMIT 1) ORDER BY 1
SELECT name FROM customers WHERE region IN (SELECT code FROM regions WHERE name = 'europe') AND NOT EXISTS (SELECT 1 FROM orders WHERE customer = CustomerID AND total = 0) ORDER BY 1
SELECT name, (SELECT MAX(total) FROM orders WHERE customer = c.CustomerID) top, (CustomerID, tier) IN ((1, 'GOLD'), (2, 'x')), CustomerID > ALL (SELECT customer FROM orders) FROM customers c ORDER BY 1
SELECT UPPER(region), (SELECT name FROM regions WHERE code = c.region), COUNT(*) FROM customers c GROUP BY region ORDER BY 1
SELECT * FROM (SELECT id, items FROM orders) a JOIN (SELECT 3 AS ITEMS, 'x' AS k) b USING (items) ORDER BY id
SELECT * FROM (SELECT 1 a, 'x' b) l NATURAL RIGHT JOIN (SELECT 'X' b, 2 c UNION SELECT 'y', 3) r ORDER BY c
SELECT c.name, o.id FROM customers c, LATERAL (SELECT id FROM orders WHERE customer = c.CustomerID ORDER BY placed DESC LIMIT 1) o ORDER BY 2
WITH RECURSIVE days (d) AS (SELECT DATE('2024-02-27') UNION ALL SELECT d + INTERVAL 1 DAY FROM days WHERE d < '2024-03-01'), sums AS (SELECT DATE(placed) d, SUM(total) s FROM orders GROUP BY DATE(placed)) SELECT d, IFNULL(s, 0) FROM days LEFT JOIN sums USING (d) ORDER BY d
SELECT id, ROW_NUMBER() OVER w, RANK() OVER (ORDER BY status), SUM(total) OVER (PARTITION BY status ORDER BY id), LAG(total, 1, 0.00) OVER w, AVG(items) OVER (w ROWS 1 PRECEDING), NTILE(2) OVER w, FIRST_VALUE(status) OVER w FROM orders WINDOW w AS (ORDER BY id) ORDER BY id
SELECT customer, 100 * SUM(total) / SUM(SUM(total)) OVER () share, COUNT(*) OVER (ORDER BY MIN(placed) RANGE BETWEEN INTERVAL 31 DAY PRECEDING AND CURRENT ROW) near FROM orders GROUP BY customer ORDER BY 1
SELECT customer, GROUP_CONCAT(id, ':', items ORDER BY placed DESC SEPARATOR '; '), GROUP_CONCAT(DISTINCT items), GROUP_CONCAT(total ORDER BY id) FROM orders GROUP BY customer ORDER BY 1
SELECT LOWER(GROUP_CONCAT(DISTINCT status ORDER BY status DESC SEPARATOR '')), ROUND(STD(items), 6), ROUND(VAR_SAMP(total), 4), AVG(DISTINCT items), SUM(weight) FROM orders
SELECT id, total / items, items / 3, items DIV 2, total DIV 3, total % 7, items MOD 0, items / 3 * 100, weight / items, -total, total * 1.075 FROM orders ORDER BY id
SELECT 1/3*3, 2/3*1000000000, (1/3)/7*10000000000000000, 1/3 = 0.3333, ROUND(2/3, 6), FLOOR(1/3*3), -7 DIV 2, -7 % 3, 5/0, 5 DIV 0, MOD(5, 0), 2147483647 + 1, 6 & 3 | 8 ^ 1
SELECT ROUND(2.5), ROUND(-2.5), ROUND(2.5e0), ROUND(1.005e0, 2), ROUND(15, -1), TRUNCATE(-1.59, 1), CEIL(1.2), FLOOR(-1.2), ABS(-1.50), SIGN(-3), POW(2, 10), SQRT(-1), LN(0), LOG(2, 8), LOG10(1000), FORMAT(1234567.891, 2), FORMAT(-999.5, 0)
SELECT (1 < 2) + (2 < 3), TRUE, NOT 5, 1 XOR 1, 2 AND 'x', 0 || 3, NULL <=> NULL, 1 <=> NULL, 2 IS TRUE, NULL IS NOT FALSE, '10' > 9, '10' > '9', '1x' + 1, 'abc' = 0, 1.0 = '1', 0x41 + 1, 0x41 = 'A', 3 BETWEEN 1 AND '5', 'b' BETWEEN 'A' AND 'C'
SELECT IFNULL(total, 0), IFNULL(total, 'none'), COALESCE(weight, items), NULLIF(status, 'paid'), IF(items, 'some', NULL), CASE status WHEN 'PAID' THEN 1 ELSE 0 END, ISNULL(total), CONCAT(id, '/', total, '/', placed, '/', weight), CONCAT_WS('-', status, total) FROM orders ORDER BY id
SELECT SUBSTRING('héllo', 2, 3), SUBSTR('abc', -2), SUBSTRING('abc', 0), MID('abc', 2, 9), LEFT('héllo', 2), LEFT('a', -1), RIGHT('héllo', 4), LPAD(7, 3, '0'), RPAD('abc', 2, 'x'), LPAD('a', -1, 'x'), REPLACE('aAa', 'a', 'b'), REVERSE('hé'), REPEAT('ab', 2), ELT(2, 'a', 'b'), ASCII('')
SELECT TRIM('  a '), LTRIM(' a '), TRIM(BOTH 'xy' FROM 'xyxaxy'), TRIM(LEADING '0' FROM '0010'), SUBSTRING_INDEX('a.b.c', '.', 2), SUBSTRING_INDEX('a.b.c', '.', -1), SUBSTRING_INDEX('a.b', '.', -5), LOCATE('B', 'abcb', 3), INSTR('héllo', 'L'), LOCATE('', 'a'), POSITION('c' IN 'abc'), MD5('é'), SHA2('a', 256), HEX(255), CRC32('a')
SELECT 'a_c' LIKE 'a\_c', 'abc' LIKE 'a\_c', '10%' LIKE '10|%' ESCAPE '|', 'É' LIKE 'e', 'ß' LIKE 'ss', 'ß' = 'ss', 'a' = 'a ', 'a\\' LIKE 'a\\', 123 LIKE '1%', 'Abc' LIKE BINARY 'a%', 'Abc' REGEXP '^a.c$', '12' NOT REGEXP '^[0-9]+$', 'x' RLIKE NULL, LOCATE('e', 'É'), LOCATE('É', 'ale')
SELECT DATE_FORMAT(placed, '%a %b %c %D %d %e %f %H %h %I %i %j %k %l %M %m %p %r %S %s %T %U %u %V %v %W %w %X %x %Y %y %% %q') FROM orders ORDER BY id
SELECT DAY(placed), DAYOFWEEK(placed), WEEKDAY(placed), DAYOFYEAR(placed), WEEK(placed), WEEK(placed, 3), YEARWEEK(placed, 1), WEEKOFYEAR(placed), HOUR(placed), MINUTE(placed), SECOND(placed), MONTHNAME(placed), DAYNAME(placed), LAST_DAY(placed), TIME(placed), TO_DAYS(placed), EXTRACT(YEAR_MONTH FROM placed), EXTRACT(HOUR FROM placed) FROM orders ORDER BY id
SELECT DATE_ADD(placed, INTERVAL 1 MONTH), DATE_SUB(DATE(placed), INTERVAL items WEEK), placed - INTERVAL '90' MINUTE, ADDDATE(placed, 1), SUBDATE(DATE(placed), INTERVAL 1 YEAR), DATE(placed) + INTERVAL 36 HOUR, TIMESTAMPADD(QUARTER, -1, placed), DATEDIFF(placed, '2024-01-01 23:00'), placed >= '2024-02-01', placed BETWEEN '2024-01-01' AND '2024-2-29', DATE(placed) = 20240131 FROM orders ORDER BY id
SELECT TIMESTAMPDIFF(YEAR, born, '2024-02-28'), TIMESTAMPDIFF(MONTH, '2024-01-31 10:00', born), TIMESTAMPDIFF(DAY, born, '2024-01-01 12:00:00'), TIMESTAMPDIFF(MINUTE, '2000-01-01 00:00:30', born), born + 0 FROM customers ORDER BY CustomerID
SELECT STR_TO_DATE('31/01/2024', '%d/%m/%Y'), STR_TO_DATE('31/02/2024', '%d/%m/%Y'), STR_TO_DATE('March 3rd, 24 1:05 pm', '%M %D, %y %h:%i %p'), STR_TO_DATE('20240102 x', '%Y%m%d'), STR_TO_DATE('2024-02-01', '%Y-%m-%d %T'), STR_TO_DATE('x', '%Y-%m-%d'), STR_TO_DATE('1-jan-70', '%e-%b-%Y'), DATE('2024-13-01'), YEAR(CONCAT('2024', '-05-06')), MAKEDATE(2024, 60)
SELECT UNIX_TIMESTAMP('2024-01-01 00:00:00'), UNIX_TIMESTAMP(ts), FROM_UNIXTIME(1700000000), FROM_UNIXTIME(0, '%Y'), FROM_UNIXTIME(-1), CONVERT_TZ(created, '+00:00', '+05:30'), SEC_TO_TIME(100000), TIME_TO_SEC(t), HOUR(t), TIMEDIFF('2024-01-03 01:00:00', '2024-01-01 00:30:00'), t > '99:00:00', NOW() > created, CURDATE() = DATE(NOW()) FROM kinds ORDER BY id
SELECT CAST('12.7x' AS SIGNED), CAST(2.5 AS UNSIGNED), CAST('1.005 kg' AS DECIMAL(5,2)), CAST('x' AS DECIMAL), CAST(1/3 AS DECIMAL(10,8)), CAST(12.50 AS CHAR), CAST('abc' AS CHAR(2)), CAST('2024-01-02 03:04:05' AS DATE), CAST('2024-01-02' AS DATETIME), CONVERT('7', DOUBLE), CONVERT(0x41 USING utf8mb4), CONCAT(1e20), CONCAT(0.00001e0)
SELECT 'text', "it's", 1  +  2, NULL, count( * ), (1), C.NAME, `city` AS 'My City', IF(active, 'a very long heading that goes on', 'well past the sixty-three bytes of a name') FROM customers C WHERE customerID = 1 GROUP BY customerid # a comment
SET @since = '2024-02-01', @share = 1 / 3, @top = (SELECT MAX(total) FROM orders)
SELECT COUNT(*), @share, ROUND(@top * 2, 2), @never, @@time_zone FROM orders WHERE placed >= @since
SELECT GROUP_CONCAT(id ORDER BY id) FROM words GROUP BY usual ORDER BY usual
SELECT id FROM words ORDER BY usual DESC, id
SELECT id FROM words WHERE swedish = general ORDER BY swedish, id
SELECT COUNT(*), MAX(id), SUM(total), AVG(total) FROM orders WHERE id < 0
SELECT 1 FROM DUAL WHERE 1
SELECT NULL UNION SELECT NULL
SELECT x FROM (SELECT NULL x) t WHERE x = 1 OR x IS NULL
SELECT IFNULL(x, 5) + 1 FROM (SELECT NULL x) t
SELECT SUM(NULL), MAX(NULL), COUNT(NULL), CONCAT('a', NULL), NULL + 1, -NULL, ROUND(NULL), DATE(NULL), YEAR(NULL), NULL LIKE 'a', NULL IN (1), 1 IN (NULL, 2), 'a' IN (NULL, 'A'), COALESCE(NULL, NULL), IF(NULL, NULL, NULL), GREATEST(NULL, NULL), NULLIF(NULL, 1), NULL = NULL, NULL BETWEEN 1 AND 2, HOUR(NULL), LENGTH(NULL)
SELECT 'x' k, COUNT(*) FROM orders GROUP BY k
SELECT 5 k, COUNT(*) FROM orders GROUP BY k ORDER BY k
SELECT DISTINCT 1, NULL, 'a' FROM orders ORDER BY 1
SELECT id FROM orders ORDER BY NULL, id DESC LIMIT 2 OFFSET 1
SELECT items + 1 AS items FROM orders GROUP BY items ORDER BY items
SELECT items AS i, COUNT(*) FROM orders GROUP BY items HAVING items > 1 ORDER BY COUNT(*) DESC, i
SELECT o.*, c.name FROM orders o JOIN customers c ON c.CustomerID = o.customer GROUP BY o.id ORDER BY o.id LIMIT 2
SELECT shop.orders.id FROM shop.orders USE INDEX (city) WHERE shop.orders.items = '3' ORDER BY 1
SELECT YEAR(placed) y, MONTH(placed) m, COUNT(*) FROM orders GROUP BY YEAR(placed), MONTH(placed) HAVING y = 2024 AND m < 3 ORDER BY y, m
SELECT IFNULL(tier, 'total') t, COUNT(*) FROM customers GROUP BY tier WITH ROLLUP
SELECT IFNULL(customer, 'total') t, AVG(total), SUM(total) / SUM(items) FROM orders GROUP BY customer WITH ROLLUP
SELECT customer, SUM(total / items), AVG(total / 7), SUM(items / 7) * 1000 FROM orders GROUP BY customer ORDER BY 1
SELECT SUM(items / 7) * 100000, AVG(items / 7), SUM(items > 1) / COUNT(*) * 100, ROUND(AVG(total), 1), AVG(weight) FROM orders
SELECT r * 1000000 FROM (SELECT SUM(items) / 7 r FROM orders) t
SELECT (SELECT SUM(items) / 7 FROM orders) * 1000000, (SELECT items / 7 FROM orders WHERE id = 100) * 1000000
SELECT items / 7 r, COUNT(*) FROM orders GROUP BY r ORDER BY r
SELECT customer FROM orders GROUP BY customer HAVING SUM(total) > (SELECT AVG(total) FROM orders) ORDER BY 1
SELECT id FROM orders WHERE status NOT IN (SELECT status FROM orders WHERE id = 100) ORDER BY 1
SELECT id FROM orders WHERE placed > NOW() - INTERVAL 100 YEAR AND placed LIKE '2024-02%' AND total ORDER BY 1
SELECT LEFT(placed, 7), LENGTH(total), placed + 0, DATE_FORMAT(born, '%Y') + 1, DATE_FORMAT(placed, '%Y-%m-%d') >= DATE('2024-01-01') FROM orders, customers WHERE id = 100 AND CustomerID = 1
SELECT DATE_FORMAT(NOW(), '%Y-%m-01') - INTERVAL 1 MONTH < NOW()
SELECT DATE_ADD(DATE_FORMAT(placed, '%Y-%m-01'), INTERVAL 1 MONTH) FROM orders ORDER BY 1
SELECT ubig - 1, ubig DIV 2, ubig % 10, ubig > big, ubig / 3, single * 2, single = 1.25, ABS(tiny), -tiny, utiny * utiny, flag = 1, flag = b'1', y + 1, y = 2155 FROM kinds WHERE id = 1
SELECT id FROM kinds WHERE bytes = '' OR fixed = 'abcd' OR dt = '9999-12-31 23:59:59.999999' OR t = '100:00:00' ORDER BY 1
SELECT COUNT(DISTINCT doc), MAX(d), CONCAT(MAX(ts)), MIN(t), SUM(ubig), SUM(tiny) FROM kinds
SELECT LPAD('a', 3, ''), RPAD('abc', 2, ''), REPLACE('a', '', 'b'), REPEAT('a', -1), SPACE(2), ELT(5, 'a'), ELT(0, 'a'), HEX('é'), HEX(-1), UPPER('ßÿ'), SUBSTRING('abc' FROM 2 FOR 1), SUBSTRING('abc', 1.5), SUBSTRING_INDEX('aaaa', 'aa', -1), CHAR_LENGTH(1.50)
SELECT 1e3, 1.0, .5, 007, -0.0, 1--1, - - 1, !0, 9223372036854775808, -9223372036854775808, 1 = 1 = 1, NOT 1 = 2, 1 + 2 * 3, 2 - 1 - 1, -2 DIV 2, 1 OR 0 AND 0, 1 < 2 IS TRUE, !1 + 1
SELECT ' 12' + 0, '1e2' + 0, '.5' + 0, '-' + 0, 'inf' + 0, '0x10' + 0, '+3' + 0, CAST('1e2' AS SIGNED), CAST('9007199254740993' AS SIGNED), CAST(' 7' AS UNSIGNED), ROUND('2.5'), ROUND(weight, 1) FROM orders WHERE id = 101
SELECT DATE_ADD('2024-01-31', INTERVAL 1.5 DAY), DATE_ADD('2024-01-31', INTERVAL '1.5' DAY), CONCAT(DATE_ADD('2024-01-31 00:00:00', INTERVAL 1.5 SECOND)), DATE_ADD('9999-12-31', INTERVAL 1 DAY), INTERVAL 1 DAY + '2024-01-01', DATE_ADD('2024-01-31', INTERVAL NULL DAY), DATE '2024-01-01' < TIMESTAMP '2024-01-01 00:00:01', TIMESTAMP('2024-01-01'), DATE(20240102), DATE('240102'), WEEK('2024-12-31', 2), YEARWEEK('2022-01-01'), HOUR('10:11:12'), MINUTE('2024-01-01 10:11:12'), TIMEDIFF('10:00:00', '11:30:00'), TIMESTAMPDIFF(SECOND, '2024-01-01', '2023-12-31 23:59:59.5')
SELECT DATE_FORMAT('2024-01-11 00:07:00', '%D %l %p %h %r'), DATE_FORMAT('2024-01-22 12:07:00', '%D %l %p %h'), DATE_FORMAT('0999-01-03', '%Y %y')
SELECT DATABASE(), COALESCE(born, 'none'), IF(1, born, NOW()), CASE WHEN 0 THEN 1 WHEN 1 THEN 'a' END, GREATEST(born, '1990-01-01') FROM customers WHERE CustomerID = 1
SELECT ANY_VALUE(items), COUNT(*) FROM orders WHERE id = 100
SELECT id, SUM(total) OVER (ORDER BY placed), MAX(status) OVER (), LEAD(status) OVER (ORDER BY id), CUME_DIST() OVER (ORDER BY items), NTH_VALUE(id, 2) OVER (ORDER BY id), SUM(items) OVER (ORDER BY items RANGE 1 PRECEDING) FROM orders ORDER BY id
WITH a AS (SELECT 1 x), b (y) AS (SELECT x + 1 FROM a) SELECT * FROM a, b, (SELECT * FROM a) c UNION ALL SELECT y, y, y FROM b
WITH RECURSIVE n AS (SELECT 1 i, CAST('a' AS CHAR(9)) p UNION ALL SELECT i + 1, CONCAT(p, i) FROM n WHERE i < 3) SELECT * FROM n ORDER BY i
SELECT a.id FROM orders a JOIN (customers c, regions r) ON c.CustomerID = a.customer AND r.code = c.region STRAIGHT_JOIN kinds k ON k.id = 1 CROSS JOIN (SELECT 1) z ORDER BY 1
SELECT * FROM totals WHERE name = 'BOB' AND tier = 2
SELECT -items AS items, COUNT(*) FROM orders GROUP BY items HAVING items > 1 ORDER BY 1
SELECT id, -items AS items FROM orders HAVING items < -2 ORDER BY 1
SELECT tier FROM (SELECT tier FROM customers UNION ALL SELECT tier FROM customers WHERE 0) t ORDER BY tier
SELECT tier FROM (SELECT DISTINCT tier FROM customers) t ORDER BY tier
SELECT (SELECT tier FROM customers WHERE CustomerID = customer) t FROM orders ORDER BY t
SELECT FIRST_VALUE(tier) OVER (ORDER BY CustomerID ROWS CURRENT ROW) t FROM customers ORDER BY t
SELECT ANY_VALUE(tier) t FROM customers GROUP BY CustomerID ORDER BY t
SELECT tier, COUNT(*) FROM customers GROUP BY tier WITH ROLLUP ORDER BY tier
SELECT id = '100.0', id = '100abc', total = '100', total = 1e2, '100' IN (id, 5), id IN ('100', '101x'), status IN (0, 'x'), status = 0 FROM orders ORDER BY id
SELECT STR_TO_DATE('2024-01-31 10:00', '%Y-%m-%d'), STR_TO_DATE('2024-1-31', '%Y-%m-%d') = '2024-01-31', STR_TO_DATE('', '%Y-%m-%d'), STR_TO_DATE('00/00/0000', '%d/%m/%Y'), STR_TO_DATE('1 Sept 2024', '%e %M %Y'), STR_TO_DATE('1 Jan 2024', '%e %M %Y'), STR_TO_DATE('1 January 2024', '%e %b %Y'), STR_TO_DATE('2024-01-01 12:00 AM', '%Y-%m-%d %h:%i %p'), STR_TO_DATE('1 Ju 2024', '%e %M %Y')
SELECT DATE(CONCAT('0000-00-00')), DATE(CONCAT('2024-02-00')), YEAR(CONCAT('abc')), DATE(CONCAT('2024-02')), DATEDIFF(CONCAT('2024-02-01 10:00'), '2024-01-01')
SELECT ROUND(items, 2), ROUND(items / 2), ROUND(total, 4), ROUND(total, -1), TRUNCATE(items / 3, 6), FLOOR(total) / 3, CEIL(-0.5), ROUND(-0.4), FORMAT(items, 2), FORMAT(weight, 1), FORMAT(-0.001, 2), FORMAT(NULL, 1), 5.5 DIV 2, 5 % 2.5, 10 / 4 DIV 1 FROM orders WHERE id = 101
SELECT UPPER(swedish), LOWER('İ'), UPPER('ǆ'), LOWER('ΑΣ'), UPPER('ﬁ'), MD5(swedish), ASCII(swedish), LOCATE('A', swedish), swedish REGEXP 'A' FROM words WHERE id = 4
SELECT REPLACE(exact, 'a', 'b') = 'B', CONCAT(exact, 'x') = 'AX', CONCAT('x', exact) = 'XA', LOWER(exact) = 'A', IF(1, exact, 'x') = 'A', COALESCE(exact) = 'A', LPAD('x', 2, exact) = 'AX', CAST(exact AS CHAR) = 'A', TRIM(exact) = 'A', REPLACE('xa', 'x', exact) = 'AA', exact = usual, (SELECT exact) = 'A', LOCATE('A', exact), LOCATE(exact, 'A'), ELT(1, exact) = 'A' FROM words WHERE id = 1
SELECT TIME_FORMAT('10:00:00', '%H'), 1
SELECT EXTRACT(WEEK FROM placed), EXTRACT(DAY FROM placed), EXTRACT(QUARTER FROM placed), WEEK(placed, 1), WEEK(placed, 4), WEEK(placed, 5), WEEK(placed, 6), WEEK(placed, 7), YEARWEEK(placed, 2), YEARWEEK(placed, 4), YEARWEEK(placed, 5) FROM orders ORDER BY id
SELECT 3 > 2 > 1, 1 = 2 IS NULL, 1 XOR 1 AND 0, 1 OR 1 XOR 1, 4 | 1 + 1, 7 & 3 = 3, 2 * 3 ^ 1, 8 / 2 * 2, 8 DIV 2 DIV 2, !0 = 2, BINARY 'a' = 'A'
SELECT COUNT(*) FROM regions r, customers c RIGHT JOIN orders o ON o.customer = c.CustomerID AND 0
SELECT COUNT(*) FROM regions r CROSS JOIN customers c RIGHT JOIN orders o ON o.customer = c.CustomerID AND 0
SET NAMES utf8mb4 COLLATE utf8mb4_bin
SELECT 'a' = 'A', 'a' = 'a '
