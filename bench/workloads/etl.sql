-- Nightly warehouse jobs on the TPC-H tables. Run with: go run . -data tpch -queries FILE

-- name: lookup_denormalize
-- reset: DROP TABLE IF EXISTS job_out
-- check: SELECT count(*), sum(net), count(DISTINCT supplier_nation), max(p_brand) FROM job_out
CREATE TABLE job_out AS
SELECT l_orderkey, l_linenumber, p_brand, n_name AS supplier_nation, l_extendedprice * (1 - l_discount) AS net
FROM lineitem JOIN part ON p_partkey = l_partkey JOIN supplier ON s_suppkey = l_suppkey JOIN nation ON n_nationkey = s_nationkey

-- name: merge_order_totals
-- reset: DROP TABLE IF EXISTS job_out
-- check: SELECT count(*), sum(lines), sum(units), max(last_ship) FROM job_out
CREATE TABLE job_out AS
SELECT o_orderkey, o_custkey, count(l_orderkey) AS lines, sum(l_quantity) AS units, max(l_shipdate) AS last_ship
FROM orders LEFT JOIN lineitem ON l_orderkey = o_orderkey AND l_returnflag <> 'R'
GROUP BY o_orderkey, o_custkey

-- name: join_two_large
SELECT l_shipmode, count(*), sum(ps_supplycost * l_quantity)
FROM lineitem JOIN partsupp ON ps_partkey = l_partkey AND ps_suppkey = l_suppkey
GROUP BY l_shipmode ORDER BY l_shipmode

-- name: sort_large
-- reset: DROP TABLE IF EXISTS job_out
-- check: SELECT count(*), sum(position), sum(position % 1000 * l_linenumber) FROM job_out
CREATE TABLE job_out AS
SELECT row_number() OVER (ORDER BY l_shipdate, l_partkey, l_orderkey, l_linenumber) AS position, l_orderkey, l_linenumber
FROM lineitem

-- name: keep_last_duplicate
-- reset: DROP TABLE IF EXISTS job_out
-- check: SELECT count(*), sum(o_orderkey), sum(o_totalprice) FROM job_out
CREATE TABLE job_out AS
SELECT DISTINCT ON (o_custkey) o_custkey, o_orderkey, o_orderdate, o_totalprice
FROM orders ORDER BY o_custkey, o_orderdate DESC, o_orderkey DESC

-- name: transform_clean
-- reset: DROP TABLE IF EXISTS job_out
-- check: SELECT count(*), sum(priority), sum(clerk), sum(length(note)), count(DISTINCT order_month), min(size_band) FROM job_out
CREATE TABLE job_out AS
SELECT o_orderkey, CAST(split_part(o_orderpriority, '-', 1) AS integer) AS priority,
       CAST(substring(o_clerk FROM 7) AS integer) AS clerk, upper(trim(replace(o_comment, '.', ''))) AS note,
       CAST(date_trunc('month', o_orderdate) AS date) AS order_month,
       CASE WHEN o_totalprice < 50000 THEN 'small' WHEN o_totalprice < 250000 THEN 'medium' ELSE 'large' END AS size_band
FROM orders

-- name: change_capture
SELECT CASE WHEN b.k IS NULL THEN 1 WHEN a.k IS NULL THEN 2 WHEN a.v IS DISTINCT FROM b.v THEN 3 ELSE 0 END AS change_code, count(*)
FROM (SELECT o_orderkey AS k, o_totalprice AS v FROM orders WHERE o_orderdate < DATE '1998-01-01') b
FULL JOIN (SELECT o_orderkey AS k, CASE WHEN o_orderstatus = 'P' THEN o_totalprice + 1 ELSE o_totalprice END AS v
           FROM orders WHERE o_orderdate >= DATE '1992-06-01') a ON a.k = b.k
GROUP BY 1 ORDER BY 1

-- name: funnel_ledger
-- reset: DROP TABLE IF EXISTS job_out
-- check: SELECT kind, count(*), sum(amount) FROM job_out GROUP BY kind ORDER BY kind
CREATE TABLE job_out AS
SELECT 'order' AS kind, o_orderkey AS id, o_orderdate AS booked, o_totalprice AS amount FROM orders
UNION ALL SELECT 'return', l_orderkey, l_receiptdate, -l_extendedprice FROM lineitem WHERE l_returnflag = 'R'

-- name: running_balance
-- reset: DROP TABLE IF EXISTS job_out
-- check: SELECT count(*), sum(balance), sum(days_since) FROM job_out
CREATE TABLE job_out AS
SELECT o_custkey, o_orderkey, sum(o_totalprice) OVER w AS balance, o_orderdate - lag(o_orderdate) OVER w AS days_since
FROM orders WINDOW w AS (PARTITION BY o_custkey ORDER BY o_orderdate, o_orderkey)

-- name: upsert
-- reset: DROP TABLE IF EXISTS job_out
-- reset: CREATE TABLE job_out (k bigint PRIMARY KEY, v numeric(15,2), d date)
-- reset: INSERT INTO job_out SELECT o_orderkey, o_totalprice, o_orderdate FROM orders WHERE o_orderdate < DATE '1998-01-01'
-- check: SELECT count(*), sum(v), max(d) FROM job_out
INSERT INTO job_out SELECT o_orderkey, o_totalprice + 5, o_orderdate FROM orders WHERE o_orderdate >= DATE '1997-01-01'
ON CONFLICT (k) DO UPDATE SET v = excluded.v

-- name: purge
-- reset: DROP TABLE IF EXISTS job_out
-- reset: CREATE TABLE job_out AS SELECT l_orderkey, l_suppkey, l_quantity FROM lineitem
-- check: SELECT count(*), sum(l_quantity) FROM job_out
DELETE FROM job_out WHERE l_suppkey IN (SELECT s_suppkey FROM supplier WHERE s_acctbal < 0)
