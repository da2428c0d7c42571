-- A data frame's groupings and joins on 3 million rows in random order, with few, some and many keys.
-- It uses none of TPC-H's tables. Run with: go run . -load=false -queries FILE
-- setup: DROP TABLE IF EXISTS frame
-- setup: DROP TABLE IF EXISTS frame_some
-- setup: DROP TABLE IF EXISTS frame_many
-- setup: CREATE TABLE frame AS SELECT 'id' || lpad(CAST(a % 100 AS text), 3, '0') AS s1, 'id' || lpad(CAST(b % 100 AS text), 3, '0') AS s2, 'id' || lpad(CAST(c % 30000 AS text), 10, '0') AS s3, CAST(d % 100 AS integer) AS k1, CAST(e % 100 AS integer) AS k2, CAST(f % 30000 AS integer) AS k3, CAST(i * 1299709 % 3000017 AS integer) AS k4, CAST(1 + g % 5 AS integer) AS v1, CAST(1 + h % 15 AS integer) AS v2, CAST(j % 6400000 AS double precision) / 65536 AS v3 FROM (SELECT i, a * a % 2147483629 AS a, b * b % 2147483629 AS b, c * c % 2147483629 AS c, d * d % 2147483629 AS d, e * e % 2147483629 AS e, f * f % 2147483629 AS f, g * g % 2147483629 AS g, h * h % 2147483629 AS h, j * j % 2147483629 AS j FROM (SELECT i, (i * 48271 + 13) % 2147483647 AS a, (i * 69621 + 7932) % 2147483647 AS b, (i * 16807 + 15851) % 2147483647 AS c, (i * 39373 + 23770) % 2147483647 AS d, (i * 742938285 + 31689) % 2147483647 AS e, (i * 950706376 + 39608) % 2147483647 AS f, (i * 1226874159 + 47527) % 2147483647 AS g, (i * 62089911 + 55446) % 2147483647 AS h, (i * 1343714438 + 63365) % 2147483647 AS j FROM generate_series(CAST(1 AS bigint), 3000000) g(i)) l) r
-- setup: CREATE TABLE frame_some AS SELECT CAST(i * 7919 % 33013 AS integer) AS k3, 'id' || lpad(CAST(i * 7919 % 33013 AS text), 10, '0') AS s3, 'kind' || a % 40 AS kind, CAST(b % 6400 AS double precision) / 64 AS w FROM (SELECT i, a * a % 2147483629 AS a, b * b % 2147483629 AS b FROM (SELECT i, (i * 48271 + 13) % 2147483647 AS a, (i * 69621 + 7932) % 2147483647 AS b FROM generate_series(CAST(1 AS bigint), 30000) g(i)) l) r
-- setup: CREATE TABLE frame_many AS SELECT CAST(i * 15485863 % 3300001 AS integer) AS k4, 'id' || a % 30000 AS label, CAST(b % 6400 AS double precision) / 64 AS w FROM (SELECT i, a * a % 2147483629 AS a, b * b % 2147483629 AS b FROM (SELECT i, (i * 48271 + 13) % 2147483647 AS a, (i * 69621 + 7932) % 2147483647 AS b FROM generate_series(CAST(1 AS bigint), 3000000) g(i)) l) r
-- teardown: DROP TABLE frame
-- teardown: DROP TABLE frame_some
-- teardown: DROP TABLE frame_many

-- name: sum_by_few
SELECT s1, sum(v1) FROM frame GROUP BY 1 ORDER BY 1

-- name: sum_by_pair
SELECT count(*), max(s1), max(s2), max(v) FROM (
  SELECT s1, s2, sum(v1) AS v FROM frame GROUP BY 1, 2) t

-- name: mean_by_text
SELECT count(*), max(s3), max(v), sum(m) FROM (
  SELECT s3, sum(v1) AS v, avg(v3) AS m FROM frame GROUP BY 1) t

-- name: means_by_few
SELECT k1, avg(v1), avg(v2), avg(v3) FROM frame GROUP BY 1 ORDER BY 1

-- name: sums_by_number
SELECT count(*), max(a), max(b), max(c) FROM (
  SELECT k3, sum(v1) AS a, sum(v2) AS b, sum(v3) AS c FROM frame GROUP BY 1) t

-- name: median_and_deviation
SELECT count(*), sum(m), sum(d) FROM (
  SELECT k1, k2, percentile_cont(0.5) WITHIN GROUP (ORDER BY v3) AS m, stddev(v3) AS d FROM frame GROUP BY 1, 2) t

-- name: range_by_text
SELECT count(*), sum(r) FROM (
  SELECT s3, max(v1) - min(v2) AS r FROM frame GROUP BY 1) t

-- name: extremes_of_floats
SELECT count(*), sum(r) FROM (
  SELECT k3, max(v3) - min(v3) AS r FROM frame GROUP BY 1) t

-- name: largest_two
SELECT count(*), sum(v3) FROM (
  SELECT v3, row_number() OVER (PARTITION BY k3 ORDER BY v3 DESC) AS n FROM frame) t
WHERE n <= 2

-- name: correlation
SELECT count(*), sum(r) FROM (
  SELECT s2, k1, power(corr(v1, v2), 2) AS r FROM frame GROUP BY 1, 2) t

-- name: by_six_keys
SELECT count(*), max(s3), max(v), max(n) FROM (
  SELECT s1, s2, s3, k1, k2, k3, sum(v3) AS v, count(*) AS n FROM frame GROUP BY 1, 2, 3, 4, 5, 6) t

-- name: shares
SELECT count(*), round(sum(share), 3) FROM (
  SELECT v2 * 1.0 / sum(v2) OVER (PARTITION BY k3) AS share FROM frame) t

-- name: most_common
SELECT count(*), sum(m) FROM (
  SELECT s1, mode() WITHIN GROUP (ORDER BY least(v2, 9)) AS m FROM frame GROUP BY 1) t

-- name: join_on_number
SELECT kind, count(*), sum(v3 * w) FROM frame JOIN frame_some USING (k3) GROUP BY 1 ORDER BY 1

-- name: outer_join
SELECT count(*), count(kind), sum(v3), sum(w) FROM frame LEFT JOIN frame_some USING (k3)

-- name: join_on_text
SELECT kind, count(*), sum(v3 * w) FROM frame JOIN frame_some USING (s3) GROUP BY 1 ORDER BY 1

-- name: join_large
SELECT count(*), sum(v3), sum(w), max(label), min(s1) FROM frame JOIN frame_many USING (k4)

-- name: full_join_large
SELECT count(*), count(v3), count(w) FROM frame FULL JOIN frame_many USING (k4)

-- name: anti_join
SELECT count(*), sum(v1) FROM frame f WHERE NOT EXISTS (SELECT 1 FROM frame_many m WHERE m.k4 = f.k4)

-- name: distinct_texts
SELECT count(*), min(s3) FROM (
  SELECT DISTINCT s1, s3 FROM frame) t
