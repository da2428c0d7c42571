USE shop
INSERT INTO customers (name, email, tier, tags, region) VALUES ('eve', 'eve@example.com', 'GOLD', 'vip,NEWS', 'OCE  '), ('fay', NULL, 2, 3, NULL)
INSERT INTO customers (CustomerID, name) VALUES (50, 'gus')
INSERT INTO customers SET name = CONCAT('h', 'al'), active = 1 > 2, born = '2000-1-2'
SELECT * FROM customers WHERE CustomerID > 5 ORDER BY 1
INSERT IGNORE INTO regions VALUES ('eur', 'Again'), ('ASI', 'europe'), ('AFR', 'Africa'), ('afr', 'Twice')
INSERT INTO customers (name, email) VALUES ('Annie', 'ANN@example.ORG') ON DUPLICATE KEY UPDATE name = VALUES(name), city = CONCAT(name, 'ville')
SELECT * FROM regions ORDER BY code
SELECT name, email, city FROM customers WHERE CustomerID = 1
CREATE TABLE counts (word varchar(10) PRIMARY KEY, n int NOT NULL DEFAULT 1, y year, price double(6,2))
INSERT INTO counts (word, y, price) VALUES ('a', 24, 1.239), ('b', '0', 2)
INSERT INTO counts (word, n) VALUES ('A', 1), ('c', 2) AS new ON DUPLICATE KEY UPDATE n = counts.n + new.n
REPLACE INTO counts (word, n) VALUES ('B', 7.5)
INSERT INTO counts (word, n) SELECT name, COUNT(*) / 2 FROM regions WHERE name LIKE 'a%' GROUP BY name
SELECT word, n, y, price * 1e0 = 1.24e0 FROM counts ORDER BY word
UPDATE orders SET items = items + 1, total = items * 10 WHERE status = 'paid'
UPDATE orders SET items = items WHERE status = 'new'
DELETE FROM customers WHERE name = 'DANA'
BEGIN
DELETE FROM orders
ROLLBACK
INSERT INTO orders (id, customer, placed) VALUES (NULL, 1, '2025-01-01'), (0, 1, 20250102)
SELECT id, placed, items, total, doubled, status, changed IS NULL FROM orders ORDER BY id
ALTER TABLE counts ADD COLUMN note varchar(5) COLLATE utf8mb4_bin DEFAULT 'X', ADD UNIQUE KEY (n, word)
CREATE TABLE copied AS SELECT word, note, n / 3 AS third FROM counts
SELECT note = 'x', third / 2 FROM copied ORDER BY word
CREATE TABLE u (id bigint PRIMARY KEY AUTO_INCREMENT, a int DEFAULT -1, b varchar(3) DEFAULT '', c decimal(4,1), d datetime, e bool DEFAULT TRUE, g char(2), h text, UNIQUE (h(2)))
INSERT INTO u VALUES ()
INSERT INTO u (a, b, c, d, g, h) VALUES ('12', 5, '1.25', '2024-01-01 10:00:00.6', 'a  ', 'abc'), (1.5, 1.5, 1e1, 20240101, NULL, 0x4344)
INSERT INTO u (id, a) SELECT id, weight FROM orders ORDER BY id
INSERT INTO u (a) VALUES (DEFAULT)
UPDATE u SET b = a, c = a / 3, g = DEFAULT, d = CONCAT('2024-01-0', 1) WHERE id > 100
SELECT * FROM u ORDER BY id
TRUNCATE u
RENAME TABLE u TO v
INSERT v (a) VALUES (1)
CREATE TEMPORARY TABLE tiers AS SELECT tier, COUNT(*) n FROM customers GROUP BY tier
SELECT * FROM tiers ORDER BY tier
CREATE OR REPLACE VIEW w (p, q) AS SELECT name, born FROM customers ORDER BY name DESC LIMIT 2
SELECT * FROM w ORDER BY p
SET autocommit = 0
DELETE FROM v
ROLLBACK
SELECT id FROM v
