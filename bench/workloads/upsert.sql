-- An upsert of 1 million rows into 10 million. The keys come in no order, are spread
-- over the whole table, and half of them are new. It reads none of the data set's tables.
-- Run with: go run . -data tpch -sf 0.01 -queries FILE

-- name: upsert_1m_into_10m
-- reset: DROP TABLE IF EXISTS balances
-- reset: DROP TABLE IF EXISTS postings
-- reset: CREATE TABLE balances (account bigint PRIMARY KEY, amount numeric(15,2), posted date)
-- reset: INSERT INTO balances SELECT 2 * n, n % 100000 * 0.01, DATE '2025-01-01' + CAST(n % 365 AS integer) FROM generate_series(1, 10000000) g(n)
-- reset: CREATE TABLE postings AS SELECT CAST(n AS bigint) * 7654321 % 20000003 AS account, CAST(n % 5000 * 0.01 AS numeric(15,2)) AS amount FROM generate_series(1, 1000000) g(n)
-- check: SELECT count(*), sum(account), sum(amount), count(*) FILTER (WHERE posted = DATE '2026-01-01') FROM balances
INSERT INTO balances SELECT account, amount, DATE '2026-01-01' FROM postings
ON CONFLICT (account) DO UPDATE SET amount = balances.amount + excluded.amount, posted = excluded.posted
