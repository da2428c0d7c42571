-- One query for each family of functions, on the 1.5 million orders of TPC-H at scale 1.
-- Run with: go run . -data tpch -queries FILE

-- name: comparison
SELECT sum(greatest(o_custkey, o_orderkey)), sum(coalesce(nullif(o_custkey % 7, 0), 9)), count(*) FILTER (WHERE o_orderstatus IS DISTINCT FROM 'F') FROM orders

-- name: rounding
SELECT sum(round(o_totalprice, 1)), sum(floor(o_totalprice)), sum(abs(o_custkey - 75000)), sum(gcd(o_custkey, 360)) FROM orders

-- name: powers
SELECT max(sqrt(o_custkey::float8)), max(ln(o_custkey::float8)), max(exp(o_custkey::float8 / 150000)), max(power(o_custkey::float8, 1.5::float8)) FROM orders

-- name: trigonometry
SELECT max(sin(o_custkey::float8)), max(cos(o_custkey::float8)), max(atan(o_custkey::float8)) FROM orders

-- name: string_parts
SELECT max(substr(o_comment, 5, 10)), sum(length(o_comment)), sum(strpos(o_comment, 'the')), max(split_part(o_comment, ' ', 3)), max(trim(o_comment)) FROM orders

-- name: string_building
SELECT max(upper(o_comment)), max(replace(o_comment, 'the', 'a')), max(lpad(o_comment, 60, '*')), max(reverse(o_comment)), max(o_comment || o_orderkey) FROM orders

-- name: like
SELECT count(*) FILTER (WHERE o_comment LIKE '%final%ideas%'), count(*) FILTER (WHERE o_comment ILIKE '%Bold_a%') FROM orders

-- name: regexp_test
SELECT count(*) FROM orders WHERE o_comment ~ '^.*(bold|final) [a-z]+s (wake|sleep).*$'

-- name: regexp_replace
SELECT max(regexp_replace(o_comment, '([a-z]+)ly ([a-z]+)', '\2 \1')), sum(length(regexp_replace(o_comment, '[.,;]+', '', 'g'))) FROM orders

-- name: digests
SELECT max(md5(o_comment)) FROM orders

-- name: casts
SELECT sum(o_orderkey::text::bigint), max(o_orderdate::text::date), sum(o_totalprice::text::numeric(15, 2)) FROM orders

-- name: date_fields
SELECT sum(extract(year FROM o_orderdate)), sum(extract(dow FROM o_orderdate)), sum(extract(week FROM o_orderdate)) FROM orders

-- name: date_trunc
SELECT date_trunc('month', o_orderdate)::date AS month, count(*) FROM orders GROUP BY 1 ORDER BY 1

-- name: date_arithmetic
SELECT max(o_orderdate + interval '1 month 2 days'), sum(o_orderdate - date '1990-01-01'), max(make_date(2000, o_custkey::int % 12 + 1, 3)) FROM orders

-- name: time_zones
SELECT extract(hour FROM (o_orderdate::timestamp AT TIME ZONE 'Europe/Paris') AT TIME ZONE 'America/New_York') AS hour, count(*) FROM orders GROUP BY 1 ORDER BY 1

-- name: times_and_uuids
SELECT max(make_time(o_custkey::int % 24, o_orderkey::int % 60, 0) + interval '90 minutes')::text, max(md5(o_comment)::uuid::text) FROM orders

-- name: arrays
SELECT sum(array_length(string_to_array(o_comment, ' '), 1)), max((string_to_array(o_comment, ' '))[2]) FROM orders

-- name: json
SELECT max(('{"k": ' || o_orderkey || ', "c": "' || o_comment || '"}')::json ->> 'c') FROM orders
