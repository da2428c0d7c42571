-- Analysts' questions on the TPC-H tables that their stored order does not help.
-- Run with: go run . -data tpch -queries FILE

-- name: many_groups
SELECT l_partkey, l_shipmode, sum(l_quantity) AS units FROM lineitem GROUP BY 1, 2 ORDER BY units DESC, 1, 2 LIMIT 20

-- name: text_groups
SELECT l_comment, count(*) AS n FROM lineitem GROUP BY 1 ORDER BY n DESC, 1 LIMIT 20

-- name: count_distinct
SELECT l_returnflag, count(DISTINCT l_partkey), count(DISTINCT l_extendedprice) FROM lineitem GROUP BY 1 ORDER BY 1

-- name: substring_search
SELECT count(*), min(l_shipdate) FROM lineitem WHERE l_comment ILIKE '%Quick%ideas%'

-- name: regular_expression
SELECT o_orderstatus, count(*) FROM orders WHERE o_comment ~ '(bold|final) [a-z]+s (wake|sleep)' GROUP BY 1 ORDER BY 1

-- name: top_rows
SELECT * FROM lineitem WHERE l_shipmode <> 'MAIL' ORDER BY l_extendedprice DESC, l_orderkey, l_linenumber LIMIT 50

-- name: monthly_chart
SELECT date_trunc('month', l_shipdate) AS ship_month, l_shipmode, sum(l_extendedprice), avg(l_receiptdate - l_shipdate)
FROM lineitem GROUP BY 1, 2 ORDER BY 1, 2

-- name: rollup
SELECT c_mktsegment, o_orderpriority, extract(year FROM o_orderdate) AS y, sum(o_totalprice), count(*)
FROM orders JOIN customer ON c_custkey = o_custkey GROUP BY ROLLUP (1, 2, 3) ORDER BY 1, 2, 3

-- name: rank_in_group
SELECT count(*), sum(l_extendedprice) FROM (
  SELECT l_extendedprice, rank() OVER (PARTITION BY l_suppkey ORDER BY l_extendedprice DESC) AS r FROM lineitem) t
WHERE r <= 3

-- name: percentiles
SELECT o_orderpriority, percentile_disc(0.9) WITHIN GROUP (ORDER BY o_totalprice), stddev_samp(o_totalprice)
FROM orders GROUP BY 1 ORDER BY 1

-- name: join_on_text
SELECT count(*), sum(b.o_totalprice) FROM orders a JOIN orders b ON a.o_comment = b.o_comment AND a.o_orderkey < b.o_orderkey

-- name: join_on_sparse_key
SELECT count(*), sum(l_quantity) FROM lineitem JOIN orders ON o_totalprice = l_extendedprice AND o_orderdate < l_shipdate

-- name: range_lookup
SELECT band, count(*), sum(l_quantity) FROM lineitem
JOIN (SELECT n_nationkey AS band, n_nationkey * 4000 AS low, n_nationkey * 4000 + 4000 AS high FROM nation) b
  ON l_extendedprice >= low AND l_extendedprice < high
GROUP BY 1 ORDER BY 1

-- name: set_difference
SELECT count(*) FROM (
  SELECT l_partkey, l_suppkey FROM lineitem WHERE l_shipdate < DATE '1995-01-01'
  EXCEPT SELECT l_partkey, l_suppkey FROM lineitem WHERE l_shipdate >= DATE '1995-01-01') t
