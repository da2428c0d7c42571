-- A Lookup with a reject link: sales of a known product are loaded, and the rest
-- are set aside. The feed is read once, and both tables change in one commit.
-- Run with: tutti run examples/lookup_reject.sql

CREATE TABLE products (product int PRIMARY KEY, name text NOT NULL);
INSERT INTO products VALUES (1, 'violin'), (2, 'cello'), (3, 'oboe');

CREATE TABLE feed (sale int PRIMARY KEY, product int, amount numeric(8, 2));
INSERT INTO feed VALUES (10, 1, 900), (11, 4, 35), (12, 3, 1200), (13, NULL, 5), (14, 1, 850);

CREATE TABLE sales (sale int PRIMARY KEY, name text NOT NULL, amount numeric(8, 2));
CREATE TABLE rejects (sale int PRIMARY KEY, product int);

WITH looked_up AS (
    SELECT feed.*, name FROM feed LEFT JOIN products USING (product)
), rejected AS (
    INSERT INTO rejects SELECT sale, product FROM looked_up WHERE name IS NULL
)
INSERT INTO sales SELECT sale, name, amount FROM looked_up WHERE name IS NOT NULL;

SELECT * FROM sales ORDER BY sale;
SELECT * FROM rejects ORDER BY sale;
