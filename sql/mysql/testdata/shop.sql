-- The data from which the two dumps are made: see record.
DROP DATABASE IF EXISTS shop;
CREATE DATABASE shop CHARACTER SET utf8mb4;
USE shop;
SET time_zone = '+02:00';

CREATE TABLE regions (
  code char(3) PRIMARY KEY,
  name varchar(30) NOT NULL UNIQUE
);
CREATE TABLE customers (
  CustomerID int unsigned AUTO_INCREMENT PRIMARY KEY,
  name varchar(40) NOT NULL COMMENT 'As it''s printed',
  email varchar(60),
  city varchar(30),
  region char(3),
  tier enum('gold', 'silver', 'bronze') NOT NULL DEFAULT 'bronze',
  tags set('news', 'beta', 'vip'),
  active tinyint(1) NOT NULL DEFAULT 1,
  born date,
  UNIQUE KEY email (email),
  KEY city (city),
  CONSTRAINT in_region FOREIGN KEY (region) REFERENCES regions (code)
) COMMENT 'People who buy';
CREATE TABLE orders (
  id bigint unsigned AUTO_INCREMENT PRIMARY KEY,
  customer int unsigned NOT NULL,
  placed datetime NOT NULL,
  total decimal(10,2) CHECK (total >= 0),
  items smallint NOT NULL DEFAULT 1,
  weight double,
  status varchar(10) DEFAULT 'new',
  changed timestamp NULL DEFAULT NULL ON UPDATE CURRENT_TIMESTAMP,
  doubled int GENERATED ALWAYS AS (items * 2) VIRTUAL,
  KEY city (placed),
  FOREIGN KEY (customer) REFERENCES customers (CustomerID) ON DELETE CASCADE
) AUTO_INCREMENT = 100;
CREATE TABLE kinds (
  id int PRIMARY KEY, tiny tinyint, utiny tinyint unsigned, medium mediumint, big bigint, ubig bigint unsigned,
  padded int(5) zerofill, exact decimal(65,30), single float, wide double, flag bit(1) DEFAULT b'1', mask bit(64), y year,
  d date, dt datetime(6), ts timestamp(3) NULL, t time, fixed binary(4), bytes varbinary(20), `blob` blob,
  body text, doc json, `odd ``name"` varchar(5), created datetime DEFAULT CURRENT_TIMESTAMP
);
CREATE TABLE words (
  id int PRIMARY KEY,
  usual varchar(20),
  general varchar(20) COLLATE utf8mb4_general_ci,
  unicode varchar(20) COLLATE utf8mb4_unicode_ci,
  swedish varchar(20) CHARACTER SET latin1,
  exact varchar(20) COLLATE utf8mb4_bin
) PARTITION BY HASH (id) PARTITIONS 2;

INSERT INTO regions VALUES ('EUR', 'Europe'), ('AME', 'Americas'), ('OCE', 'Oceania');
INSERT INTO customers (name, email, city, region, tier, tags, active, born) VALUES
  ('Ann O''Neil', 'ann@example.org', 'Zürich', 'EUR', 'gold', 'news,vip', 1, '1980-02-29'),
  ('bob', 'Bob@Example.com', 'zurich', 'eur', 'silver', '', 0, '1999-12-31'),
  ('Émile', NULL, 'Paris', 'EUR', 'bronze', 'beta', 1, NULL),
  ('Dana', 'dana@example.com', NULL, 'AME', 'gold', NULL, 1, '2001-01-01'),
  ('carl', NULL, 'austin', 'AME', 'silver', 'vip', 1, '1975-07-15'),
  ('gone', NULL, NULL, NULL, 'bronze', NULL, 0, NULL);
DELETE FROM customers WHERE name = 'gone';
INSERT INTO orders (customer, placed, total, items, weight, status) VALUES
  (1, '2024-01-31 09:05:00', 100.00, 3, 1.5, 'paid'), (1, '2024-02-29 23:59:59', 19.99, 1, 0.25, 'PAID'),
  (2, '2024-02-01 00:00:00', 0.00, 0, NULL, 'new'), (3, '2023-12-31 12:00:00', 250.50, 7, 12.125, 'Paid'),
  (3, '2024-03-10 18:30:45', NULL, 2, 2.5, NULL), (4, '2024-12-30 07:00:01', 33.33, 3, 1e-3, 'refunded');
INSERT INTO kinds VALUES
  (1, -128, 255, -8388608, -9223372036854775808, 18446744073709551615, 42, -12345678901234567890.000000000000000000000000000001,
   1.25, 1.7976931348623157e308, 0, 0xFFFFFFFFFFFFFFFF, 2155, '1000-01-01', '9999-12-31 23:59:59.999999', '2024-06-01 01:30:00.120',
   '-838:59:59', 'a', 0x00FF275C0A0D1A22, 0xC328, 'tab\t, line\n, \\, \', ", \%, ; -- /* 😀 */', '{"b": [1, 2.5, {"c": null}], "a": "It''s \\"x\\""}', 'é', '2020-01-01'),
  (2, 127, 0, 8388607, 9223372036854775807, 0, 123456, 0.5, -3.4e38, 5e-324, 1, 0x275C, 1901, '2024-02-29', '2024-01-01 00:00:00.000001',
   '1970-01-01 02:00:01', '100:00:00', 'abcd', '', '', '', '[]', '\\N', '2020-01-01');
INSERT INTO kinds (id, flag, created) VALUES (3, NULL, NULL);
INSERT INTO words (id, usual) VALUES (1, 'a'), (2, 'A'), (3, 'a '), (4, 'ä'), (5, 'Å'), (6, 'ß'), (7, 'ss'), (8, 's'), (9, 'z'), (10, ''),
  (11, NULL), (12, 'a\t'), (13, 'a b'), (14, 'a \n'), (15, '_x'), (16, '10%'), (17, 'Æ'), (18, 'ae'), (19, '9'), (20, ' ');
UPDATE words SET general = usual, unicode = usual, swedish = usual, exact = usual;

CREATE VIEW totals AS
  SELECT c.name, c.tier, COUNT(*) AS orders, SUM(o.total) AS spent, AVG(o.items) AS mean
  FROM customers c JOIN orders o ON o.customer = c.CustomerID GROUP BY c.CustomerID, c.name, c.tier;
CREATE VIEW best AS SELECT CONCAT(name, '!') AS name, tier, spent / 3 FROM totals WHERE spent > 100 AND name NOT LIKE 'x%';
