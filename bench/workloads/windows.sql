-- One query for each kind of window, on the orders of TPC-H.
-- Run with: referee -data tpch -queries FILE

-- name: row_number
SELECT count(x), sum(x), max(x) FROM (
  SELECT row_number() OVER (PARTITION BY o_custkey ORDER BY o_orderdate, o_orderkey) AS x FROM orders) t

-- name: row_number_overall
SELECT count(x), sum(x), max(x) FROM (
  SELECT row_number() OVER (ORDER BY o_totalprice, o_orderkey) AS x FROM orders) t

-- name: rank
SELECT count(x), sum(x), max(x) FROM (
  SELECT rank() OVER (PARTITION BY o_clerk ORDER BY o_orderdate) AS x FROM orders) t

-- name: dense_rank
SELECT count(x), sum(x), max(x) FROM (
  SELECT dense_rank() OVER (PARTITION BY o_orderpriority ORDER BY o_orderdate) AS x FROM orders) t

-- name: percent_rank
SELECT count(x), sum(x), max(x) FROM (
  SELECT percent_rank() OVER (PARTITION BY o_clerk ORDER BY o_orderdate) AS x FROM orders) t

-- name: cume_dist
SELECT count(x), sum(x), max(x) FROM (
  SELECT cume_dist() OVER (ORDER BY o_totalprice) AS x FROM orders) t

-- name: ntile
SELECT count(x), sum(x), max(x) FROM (
  SELECT ntile(100) OVER (PARTITION BY o_orderpriority ORDER BY o_totalprice, o_orderkey) AS x FROM orders) t

-- name: lag
SELECT count(x), sum(x), max(x) FROM (
  SELECT lag(o_totalprice) OVER (PARTITION BY o_custkey ORDER BY o_orderdate, o_orderkey) AS x FROM orders) t

-- name: lead_with_default
SELECT count(x), sum(x), max(x) FROM (
  SELECT lead(o_custkey, 3, 0) OVER (PARTITION BY o_orderpriority ORDER BY o_totalprice, o_orderkey) AS x FROM orders) t

-- name: first_value
SELECT count(x), sum(x), max(x) FROM (
  SELECT first_value(o_totalprice) OVER (PARTITION BY o_custkey ORDER BY o_orderdate, o_orderkey) AS x FROM orders) t

-- name: nth_value
SELECT count(x), sum(x), max(x) FROM (
  SELECT nth_value(o_totalprice, 2) OVER (PARTITION BY o_custkey ORDER BY o_orderdate, o_orderkey ROWS BETWEEN 3 PRECEDING AND 3 FOLLOWING) AS x FROM orders) t

-- name: whole_partition
SELECT count(x), sum(x), max(x) FROM (
  SELECT sum(o_totalprice) OVER (PARTITION BY o_custkey) AS x FROM orders) t

-- name: whole_large_partition
SELECT count(x), sum(x), max(x) FROM (
  SELECT max(o_totalprice) OVER (PARTITION BY o_orderpriority) AS x FROM orders) t

-- name: whole_table
SELECT count(x), sum(x), max(x) FROM (
  SELECT sum(o_totalprice) OVER () AS x FROM orders) t

-- name: running_sum
SELECT count(x), sum(x), max(x) FROM (
  SELECT sum(o_totalprice) OVER (PARTITION BY o_custkey ORDER BY o_orderdate, o_orderkey) AS x FROM orders) t

-- name: running_in_stored_order
SELECT count(x), sum(x), max(x) FROM (
  SELECT sum(o_custkey) OVER (ORDER BY o_orderkey) AS x FROM orders) t

-- name: sliding_average
SELECT count(x), sum(x), max(x) FROM (
  SELECT avg(o_totalprice) OVER (PARTITION BY o_orderpriority ORDER BY o_totalprice, o_orderkey ROWS 100 PRECEDING) AS x FROM orders) t

-- name: sliding_minimum
SELECT count(x), sum(x), max(x) FROM (
  SELECT min(o_totalprice) OVER (ORDER BY o_orderdate, o_orderkey ROWS BETWEEN 1000 PRECEDING AND 1000 FOLLOWING) AS x FROM orders) t

-- name: sliding_deviation
SELECT count(x), sum(x), max(x) FROM (
  SELECT stddev_samp(CAST(o_totalprice AS double precision)) OVER (PARTITION BY o_clerk ORDER BY o_orderdate, o_orderkey ROWS 50 PRECEDING) AS x FROM orders) t

-- name: range_of_days
SELECT count(x), sum(x), max(x) FROM (
  SELECT sum(o_totalprice) OVER (PARTITION BY o_clerk ORDER BY o_orderdate RANGE INTERVAL '30 days' PRECEDING) AS x FROM orders) t

-- name: range_of_numbers
SELECT count(x), sum(x), max(x) FROM (
  SELECT count(*) OVER (ORDER BY o_totalprice RANGE BETWEEN 100 PRECEDING AND 100 FOLLOWING) AS x FROM orders) t

-- name: groups_excluding_ties
SELECT count(x), sum(x), max(x) FROM (
  SELECT max(o_totalprice) OVER (PARTITION BY o_clerk ORDER BY o_orderdate GROUPS BETWEEN 5 PRECEDING AND 5 FOLLOWING EXCLUDE TIES) AS x FROM orders) t

-- name: filtered
SELECT count(x), sum(x), max(x) FROM (
  SELECT count(*) FILTER (WHERE o_orderstatus = 'F') OVER (PARTITION BY o_custkey ORDER BY o_orderdate, o_orderkey) AS x FROM orders) t

-- name: first_of_each
SELECT count(*), sum(o_totalprice) FROM (
  SELECT o_totalprice, row_number() OVER (PARTITION BY o_clerk ORDER BY o_totalprice DESC) AS n FROM orders) t
WHERE n = 1

-- name: ordered_aggregate
SELECT max(s) FROM (SELECT string_agg(o_orderstatus, '' ORDER BY o_orderdate, o_orderkey) AS s FROM orders GROUP BY o_custkey) t

-- name: median
SELECT sum(m) FROM (
  SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY CAST(o_totalprice AS double precision)) AS m FROM orders GROUP BY o_clerk) t
