-- A web site's log of 3 million hits, with skewed strings and many groups. It uses none of TPC-H's tables.
-- Run with: go run . -load=false -queries FILE
-- setup: DROP TABLE IF EXISTS hits
-- setup: CREATE TABLE hits AS SELECT i AS hit_id, TIMESTAMP '2024-03-01' + i * 4 / 5 * INTERVAL '1 second' AS seen, (a % (1 + b % 900000)) * 6700417 % 1000000007 * 1000003 AS visitor, CAST(c % (1 + a % 230) AS integer) AS region, CAST(d % 2000000 * 1021 AS integer) AS address, 'https://' || CASE e % 7 WHEN 0 THEN 'www.' ELSE '' END || 'site' || f % (1 + e % 3000) || '.example/' || CASE c % 5 WHEN 0 THEN 'search?q=' WHEN 1 THEN 'catalog/garden/item-' WHEN 2 THEN 'news/2024/story-' ELSE 'p/' END || g % (1 + d % 400) AS url, CASE WHEN g % 6 = 0 THEN 'how to ' || substr(md5(CAST(b % (1 + f % 200000) AS text)), 1, CAST(6 + b % (1 + f % 200000) % 20 AS integer)) ELSE '' END AS phrase, CASE WHEN f % 9 > 0 THEN 'Browser/' || e % (1 + g % 120) || '.0 (Platform ' || a % 4 || ')' END AS agent, CAST(CASE b % 50 WHEN 0 THEN 404 WHEN 1 THEN 500 WHEN 2 THEN 302 ELSE 200 END AS smallint) AS status, CAST(e % (1 + c % 90000) AS integer) AS bytes, CAST(d % (1 + g % 30000) AS double precision) / 8 AS latency FROM (SELECT i, a * a % 2147483629 AS a, b * b % 2147483629 AS b, c * c % 2147483629 AS c, d * d % 2147483629 AS d, e * e % 2147483629 AS e, f * f % 2147483629 AS f, g * g % 2147483629 AS g FROM (SELECT i, (i * 48271 + 13) % 2147483647 AS a, (i * 69621 + 7932) % 2147483647 AS b, (i * 16807 + 15851) % 2147483647 AS c, (i * 39373 + 23770) % 2147483647 AS d, (i * 742938285 + 31689) % 2147483647 AS e, (i * 950706376 + 39608) % 2147483647 AS f, (i * 1226874159 + 47527) % 2147483647 AS g FROM generate_series(CAST(1 AS bigint), 3000000) g(i)) l) r
-- teardown: DROP TABLE hits

-- name: totals
SELECT count(*), sum(bytes), avg(latency), min(seen), max(seen), count(agent) FROM hits WHERE status <> 404

-- name: visitors
SELECT count(DISTINCT visitor) FROM hits

-- name: pages
SELECT count(DISTINCT url), count(DISTINCT phrase) FROM hits

-- name: visitors_by_region
SELECT region, count(*) AS n, avg(bytes), count(DISTINCT visitor) FROM hits GROUP BY 1 ORDER BY n DESC, 1 LIMIT 10

-- name: visitors_by_agent
SELECT agent, count(DISTINCT visitor) AS n, count(DISTINCT address) FROM hits GROUP BY 1 ORDER BY n DESC, 1 LIMIT 10

-- name: top_phrases
SELECT phrase, count(*) AS n FROM hits WHERE phrase <> '' GROUP BY 1 ORDER BY n DESC, 1 LIMIT 10

-- name: top_visitors
SELECT visitor, count(*) AS n FROM hits GROUP BY 1 ORDER BY n DESC, 1 LIMIT 10

-- name: top_pages
SELECT url, count(*) AS n FROM hits GROUP BY 1 ORDER BY n DESC, 1 LIMIT 10

-- name: visitor_minutes
SELECT visitor, extract(minute FROM seen) AS m, phrase, count(*) AS n FROM hits GROUP BY 1, 2, 3 ORDER BY n DESC, 1, 2, 3 LIMIT 10

-- name: almost_unique
SELECT visitor, address, count(*) AS n, sum(bytes), avg(bytes) FROM hits GROUP BY 1, 2 ORDER BY n DESC, 1, 2 LIMIT 10

-- name: one_visitor
SELECT hit_id, url FROM hits WHERE address = 1021000 ORDER BY 1

-- name: matching_pages
SELECT phrase, min(url), max(agent), count(*) AS n FROM hits WHERE url LIKE '%garden%' AND phrase <> '' GROUP BY 1 ORDER BY n DESC, 1 LIMIT 10

-- name: first_by_text
SELECT url, seen FROM hits WHERE status = 200 ORDER BY url, hit_id LIMIT 10

-- name: long_addresses
SELECT region, avg(length(url)) AS l, count(*) FROM hits GROUP BY 1 HAVING count(*) > 10000 ORDER BY l DESC, 1 LIMIT 25

-- name: hosts
SELECT regexp_replace(url, '^https?://(?:www\.)?([^/]+)/.*$', '\1') AS host, count(*) AS n, min(url) FROM hits GROUP BY 1 ORDER BY n DESC, 1 LIMIT 25

-- name: sections
SELECT split_part(url, '/', 4) LIKE 'search%' AS searched, lower(agent), count(*) AS n FROM hits GROUP BY 1, 2 ORDER BY n DESC, 1, 2 LIMIT 10

-- name: shifted_keys
SELECT address, address - 1, address - 2, count(*) AS n FROM hits GROUP BY 1, 2, 3 ORDER BY n DESC, 1 LIMIT 10

-- name: errors_by_hour
SELECT date_trunc('hour', seen) AS h, count(*) FILTER (WHERE status >= 400), sum(CASE WHEN status = 200 THEN bytes ELSE 0 END), max(latency)
FROM hits GROUP BY 1 ORDER BY 1

-- name: daily_visitors
SELECT CAST(seen AS date) AS d, count(DISTINCT visitor) FROM hits GROUP BY 1 ORDER BY 1

-- name: slow_tail
SELECT status, percentile_cont(0.5) WITHIN GROUP (ORDER BY latency), percentile_cont(0.99) WITHIN GROUP (ORDER BY latency)
FROM hits GROUP BY 1 ORDER BY 1

-- name: visits
SELECT count(*) FILTER (WHERE previous IS NULL OR seen - previous > INTERVAL '30 minutes') FROM (
  SELECT seen, lag(seen) OVER (PARTITION BY visitor ORDER BY seen) AS previous FROM hits) t

-- name: funnel
SELECT count(*) FROM (SELECT visitor, min(seen) AS searched FROM hits WHERE phrase <> '' GROUP BY 1) s
WHERE EXISTS (SELECT 1 FROM hits h WHERE h.visitor = s.visitor AND h.seen > s.searched AND h.url LIKE '%/catalog/%')
