-- A first job: make three data sets, then ask which cities sold most in March.
-- Run with: tutti run examples/first_job.sql

CREATE TABLE stores (store int PRIMARY KEY, city text NOT NULL);
INSERT INTO stores VALUES (0, 'Lisbon'), (1, 'Oslo'), (2, 'Kyoto'), (3, 'Quito'), (4, 'Oslo');

CREATE TABLE sales (sale bigint PRIMARY KEY, store int NOT NULL, sold date NOT NULL);
INSERT INTO sales
SELECT n, n % 11 % 5, DATE '2026-01-01' + n * 37 % 365 FROM generate_series(1, 400000) n;

CREATE TABLE sale_lines (sale bigint, line int, amount numeric(10, 2) NOT NULL, PRIMARY KEY (sale, line));
INSERT INTO sale_lines
SELECT n / 5 + 1, n % 5, n * 31 % 10000 * 0.01 FROM generate_series(0, 1999999) n;

CREATE VIEW march_by_city AS
SELECT city, count(*) AS lines, sum(amount) AS revenue
FROM sale_lines JOIN sales USING (sale) JOIN stores USING (store)
WHERE sold BETWEEN '2026-03-01' AND '2026-03-31'
GROUP BY city;

SELECT * FROM march_by_city ORDER BY revenue DESC;

EXPLAIN SELECT * FROM march_by_city ORDER BY revenue DESC;
