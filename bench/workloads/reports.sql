-- What report writers and BI tools send, on TPC-H's tables: pivots, pages, nested subqueries and set operations.

-- name: pivot
SELECT extract(year FROM o_orderdate) AS y,
  sum(CASE WHEN o_orderpriority = '1-URGENT' THEN o_totalprice END), sum(CASE WHEN o_orderpriority = '2-HIGH' THEN o_totalprice END),
  sum(CASE WHEN o_orderpriority = '3-MEDIUM' THEN o_totalprice END), sum(CASE WHEN o_orderpriority = '5-LOW' THEN o_totalprice END),
  count(*) FILTER (WHERE o_orderstatus = 'F'), count(*) FILTER (WHERE o_orderstatus = 'O')
FROM orders GROUP BY 1 ORDER BY 1

-- name: deep_page
SELECT o_orderkey, o_clerk, o_comment FROM orders ORDER BY o_totalprice DESC, o_orderkey LIMIT 50 OFFSET 200000

-- name: page_by_text
SELECT l_orderkey, l_linenumber, l_comment FROM lineitem ORDER BY l_comment, l_orderkey, l_linenumber LIMIT 100

-- name: latest_of_each
SELECT count(*), sum(o_totalprice) FROM (
  SELECT DISTINCT ON (o_custkey) o_custkey, o_totalprice FROM orders ORDER BY o_custkey, o_orderdate DESC, o_orderkey) t

-- name: lateral_top
SELECT n_name, s_name, s_acctbal FROM nation,
  LATERAL (SELECT s_name, s_acctbal FROM supplier WHERE s_nationkey = n_nationkey ORDER BY s_acctbal DESC, s_name LIMIT 2) s ORDER BY 1, 2

-- name: lateral_many
SELECT count(*), sum(o_totalprice) FROM customer,
  LATERAL (SELECT o_totalprice FROM orders WHERE o_custkey = c_custkey ORDER BY o_totalprice DESC LIMIT 3) o WHERE c_mktsegment = 'BUILDING'

-- name: scalar_columns
SELECT sum(n), sum(spent), max(latest) FROM (
  SELECT (SELECT count(*) FROM orders WHERE o_custkey = c_custkey) AS n,
    (SELECT sum(o_totalprice) FROM orders WHERE o_custkey = c_custkey AND o_orderstatus = 'F') AS spent,
    (SELECT max(o_orderdate) FROM orders WHERE o_custkey = c_custkey) AS latest FROM customer) t

-- name: above_own_average
SELECT count(*), sum(l_quantity) FROM lineitem l
WHERE l_extendedprice > (SELECT avg(l_extendedprice) FROM lineitem m WHERE m.l_suppkey = l.l_suppkey)

-- name: either_exists
SELECT count(*) FROM customer
WHERE EXISTS (SELECT 1 FROM orders WHERE o_custkey = c_custkey AND o_totalprice > 400000)
  OR c_nationkey IN (SELECT s_nationkey FROM supplier WHERE s_acctbal > 9995)

-- name: not_in
SELECT count(*) FROM part WHERE p_partkey NOT IN (SELECT l_partkey FROM lineitem WHERE l_quantity > 48 AND l_shipmode = 'AIR')

-- name: long_list
SELECT l_shipmode, count(*) FROM lineitem
WHERE l_partkey IN (17, 2903, 11213, 19937, 21701, 23209, 44497, 86243, 110503, 132049, 9941, 9689, 4423, 4253, 3217, 2281, 2203, 1279, 607, 521)
  OR l_suppkey IN (127, 107, 89, 61, 31) GROUP BY 1 ORDER BY 1

-- name: search_box
SELECT count(*), min(o_orderkey) FROM orders WHERE o_comment ILIKE '%Quick%Fox%' OR lower(o_clerk) LIKE '%00077%'

-- name: union_distinct
SELECT count(*) FROM (SELECT l_partkey, l_suppkey FROM lineitem WHERE l_shipdate < date '1994-01-01' UNION SELECT ps_partkey, ps_suppkey FROM partsupp) t

-- name: lapsed
SELECT count(*) FROM (SELECT o_custkey FROM orders WHERE o_orderdate < date '1997-01-01' EXCEPT SELECT o_custkey FROM orders WHERE o_orderdate >= date '1997-01-01') t

-- name: cube
SELECT count(*), sum(n), sum(q) FROM (
  SELECT count(*) AS n, sum(l_quantity) AS q FROM lineitem GROUP BY CUBE (l_returnflag, l_shipmode, l_shipinstruct, l_linenumber)) t

-- name: many_distincts
SELECT l_shipmode, count(DISTINCT l_partkey), count(DISTINCT l_suppkey), count(DISTINCT l_shipdate), sum(l_tax) FROM lineitem GROUP BY 1 ORDER BY 1

-- name: histogram
SELECT floor(l_extendedprice / 5000) AS bin, count(*) FROM lineitem GROUP BY 1 ORDER BY 1

-- name: calendar
SELECT count(*), count(n), max(n) FROM generate_series(timestamp '1991-01-01', timestamp '1999-12-31', interval '1 day') d(day)
  LEFT JOIN (SELECT o_orderdate, count(*) AS n FROM orders GROUP BY 1) o ON o_orderdate = CAST(day AS date)

-- name: cohorts
WITH firsts AS (SELECT o_custkey, date_trunc('quarter', min(o_orderdate)) AS cohort FROM orders GROUP BY 1)
SELECT count(*), sum(n) FROM (
  SELECT cohort, date_trunc('quarter', o_orderdate), count(DISTINCT o_custkey) AS n FROM orders JOIN firsts USING (o_custkey) GROUP BY 1, 2) t

-- name: bought_together
SELECT a.l_shipmode, b.l_shipmode, count(*) FROM lineitem a JOIN lineitem b ON a.l_orderkey = b.l_orderkey AND a.l_linenumber < b.l_linenumber
GROUP BY 1, 2 ORDER BY 1, 2

-- name: repeat_within_week
SELECT count(*) FROM orders a JOIN orders b ON a.o_custkey = b.o_custkey AND b.o_orderdate > a.o_orderdate AND b.o_orderdate <= a.o_orderdate + 7

-- name: open_on_day
SELECT count(*), max(n) FROM (
  SELECT day, count(*) AS n FROM (SELECT date '1995-01-01' + CAST(i AS integer) AS day FROM generate_series(0, 89) g(i)) d
    JOIN lineitem ON day >= l_shipdate AND day < l_receiptdate GROUP BY 1) t

-- name: join_on_either
SELECT count(*) FROM supplier JOIN customer ON s_phone = c_phone OR s_acctbal = c_acctbal

-- name: join_on_expression
SELECT count(*), sum(c_acctbal) FROM orders JOIN customer ON CAST(o_custkey AS text) = ltrim(substr(c_name, 10), '0')

-- name: all_left_joins
SELECT r_name, p_mfgr, count(*), sum(l_extendedprice) FROM lineitem
  LEFT JOIN orders ON o_orderkey = l_orderkey LEFT JOIN customer ON c_custkey = o_custkey LEFT JOIN nation ON n_nationkey = c_nationkey
  LEFT JOIN region ON r_regionkey = n_regionkey LEFT JOIN part ON p_partkey = l_partkey LEFT JOIN supplier ON s_suppkey = l_suppkey
WHERE l_shipdate >= date '1996-01-01' GROUP BY 1, 2 ORDER BY 1, 2

-- name: lists
SELECT count(*), sum(length(clerks)), max(clerks) FROM (
  SELECT string_agg(o_clerk, ',' ORDER BY o_orderkey) AS clerks FROM orders GROUP BY o_custkey) t

-- name: word_counts
SELECT word, count(*) FROM (SELECT unnest(string_to_array(p_name, ' ')) AS word FROM part) t GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10

-- name: hierarchy
WITH RECURSIVE under(key, depth) AS (
  SELECT c_custkey, 0 FROM customer WHERE c_custkey < 4
  UNION ALL SELECT c_custkey, depth + 1 FROM under JOIN customer ON (c_custkey - c_custkey % 4) = 4 * key)
SELECT depth, count(*) FROM under GROUP BY 1 ORDER BY 1

-- name: profile
SELECT count(l_comment), min(l_comment), max(l_comment), min(length(l_comment)), max(l_shipdate), min(l_shipmode), avg(l_discount),
  stddev_pop(l_quantity), count(*) FILTER (WHERE l_tax = 0) FROM lineitem

-- name: duplicates
SELECT count(*), max(n) FROM (SELECT count(*) AS n FROM lineitem GROUP BY l_partkey, l_shipdate, l_quantity HAVING count(*) > 1) t

-- name: labels
SELECT o_orderstatus || '/' || o_orderpriority || '/' || CAST(extract(month FROM o_orderdate) AS text) AS label, count(*) FROM orders GROUP BY 1 ORDER BY 1

-- name: unpivot
SELECT kind, extract(year FROM day) AS y, count(*) FROM (
  SELECT 'ship' AS kind, l_shipdate AS day FROM lineitem UNION ALL SELECT 'commit', l_commitdate FROM lineitem
  UNION ALL SELECT 'receipt', l_receiptdate FROM lineitem) t GROUP BY 1, 2 ORDER BY 1, 2

-- name: greater_than_all
SELECT count(*) FROM orders WHERE o_totalprice > ALL (SELECT 4 * l_extendedprice FROM lineitem WHERE l_shipmode = 'RAIL')

-- name: ratios
SELECT l_returnflag, sum(l_extendedprice / nullif(l_quantity, 0)), avg(coalesce(l_tax / nullif(l_discount, 0), 0)) FROM lineitem GROUP BY 1 ORDER BY 1

-- name: filter_values
SELECT DISTINCT p_brand, p_container FROM part JOIN lineitem ON l_partkey = p_partkey WHERE l_shipmode = 'MAIL' ORDER BY 1, 2 LIMIT 200

-- name: pairs_in
SELECT count(*), sum(ps_availqty) FROM partsupp WHERE (ps_partkey, ps_supplycost) IN (SELECT ps_partkey, min(ps_supplycost) FROM partsupp GROUP BY 1)

-- name: one_customer
SELECT o_orderkey, l_linenumber, p_name, s_name FROM orders JOIN lineitem ON l_orderkey = o_orderkey JOIN part ON p_partkey = l_partkey
  JOIN supplier ON s_suppkey = l_suppkey JOIN customer ON c_custkey = o_custkey WHERE c_name = 'Customer#000012346' ORDER BY 1, 2

-- name: delays
SELECT l_receiptdate - l_commitdate > 0 AS late, extract(dow FROM l_shipdate) AS dow, avg(l_receiptdate - l_shipdate), max(greatest(l_commitdate, l_shipdate))
FROM lineitem GROUP BY 1, 2 ORDER BY 1, 2
