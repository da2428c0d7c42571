-- A sort, a join and a grouping that must each hold nearly all of lineitem.
-- Run with: go run . -data tpch -sf 5 -memory 512MiB -queries FILE

-- name: sort
SELECT l_orderkey, l_linenumber, l_partkey, l_suppkey, l_quantity, l_extendedprice, l_discount, l_tax, l_shipdate, l_commitdate,
       l_receiptdate, l_returnflag, l_linestatus, l_shipinstruct, l_shipmode, l_comment
FROM lineitem ORDER BY l_partkey, l_shipdate, l_orderkey, l_linenumber OFFSET 29999700

-- name: join
SELECT count(*), sum(a.l_quantity * b.l_extendedprice), sum(a.l_tax + b.l_discount), max(a.l_shipdate - b.l_receiptdate),
       sum(length(a.l_shipinstruct || b.l_shipmode))
FROM lineitem a JOIN lineitem b ON a.l_partkey = b.l_partkey AND a.l_suppkey = b.l_suppkey AND a.l_comment = b.l_comment

-- name: grouping
SELECT count(*), max(lines), sum(price), sum(units), max(shipped), sum(length(l_comment || l_shipinstruct || l_shipmode)) FROM (
  SELECT l_comment, l_shipinstruct, l_shipmode, count(*) AS lines, sum(l_extendedprice) AS price, sum(l_quantity) AS units,
         max(l_shipdate) AS shipped
  FROM lineitem GROUP BY l_partkey, l_suppkey, l_comment, l_shipinstruct, l_shipmode) g
