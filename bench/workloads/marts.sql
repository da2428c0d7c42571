-- Building and checking data marts, over TPC-DS's tables: go run . -data tpcds -load=false -queries workloads/marts.sql

-- name: orphans
SELECT count(*) FROM store_returns r WHERE NOT EXISTS (SELECT 1 FROM store_sales s WHERE s.ss_ticket_number = r.sr_ticket_number AND s.ss_customer_sk = r.sr_customer_sk)

-- name: null_rates
SELECT count(*), count(ss_customer_sk), count(ss_promo_sk), count(*) FILTER (WHERE ss_net_paid IS NULL OR ss_quantity IS NULL),
	sum(CASE WHEN ss_ext_sales_price <> ss_sales_price * ss_quantity THEN 1 ELSE 0 END) FROM store_sales

-- name: key_is_unique
SELECT count(*) FROM (SELECT inv_date_sk, inv_item_sk, inv_warehouse_sk FROM inventory GROUP BY 1, 2, 3 HAVING count(*) > 1) twice

-- name: stock_changes
SELECT inv_warehouse_sk, sum(abs(change)), count(change) FROM (
	SELECT inv_warehouse_sk, inv_quantity_on_hand - lag(inv_quantity_on_hand) OVER (PARTITION BY inv_item_sk, inv_warehouse_sk ORDER BY inv_date_sk) AS change
	FROM inventory) c GROUP BY 1 ORDER BY 1

-- name: week_on_week
SELECT count(*), sum(a.inv_quantity_on_hand - b.inv_quantity_on_hand) FROM inventory a JOIN inventory b
	ON a.inv_item_sk = b.inv_item_sk AND a.inv_warehouse_sk = b.inv_warehouse_sk AND a.inv_date_sk = b.inv_date_sk + 7

-- name: valid_on_day
SELECT cur.i_category, count(*), sum(cur.i_current_price) FROM store_sales JOIN date_dim ON d_date_sk = ss_sold_date_sk
JOIN item sold ON sold.i_item_sk = ss_item_sk
JOIN item cur ON cur.i_item_id = sold.i_item_id AND d_date >= cur.i_rec_start_date AND d_date <= coalesce(cur.i_rec_end_date, date '2100-01-01')
GROUP BY 1 ORDER BY 1

-- name: running_promotions
SELECT p_channel_dmail, count(*), sum(ws_net_paid) FROM web_sales JOIN promotion ON ws_sold_date_sk BETWEEN p_start_date_sk AND p_end_date_sk GROUP BY 1 ORDER BY 1

-- name: recency_frequency
SELECT r, f, count(*), sum(spent) FROM (
	SELECT ntile(5) OVER (ORDER BY last_day, id) AS r, ntile(5) OVER (ORDER BY visits, id) AS f, spent FROM (
		SELECT ss_customer_sk AS id, max(ss_sold_date_sk) AS last_day, count(DISTINCT ss_ticket_number) AS visits, sum(ss_net_paid) AS spent
		FROM store_sales WHERE ss_customer_sk IS NOT NULL GROUP BY 1) c) scored GROUP BY 1, 2 ORDER BY 1, 2

-- name: channels_reconciled
SELECT count(*), count(s.total), count(c.total), sum(coalesce(s.total, 0) - coalesce(c.total, 0))
FROM (SELECT ss_item_sk AS item, ss_sold_date_sk AS day, sum(ss_net_paid) AS total FROM store_sales GROUP BY 1, 2) s
FULL JOIN (SELECT cs_item_sk AS item, cs_sold_date_sk AS day, sum(cs_net_paid) AS total FROM catalog_sales GROUP BY 1, 2) c USING (item, day)

-- name: dense_calendar
SELECT count(*), count(sold), sum(sold) FROM date_dim CROSS JOIN (SELECT i_item_sk FROM item WHERE i_item_sk <= 3000) i
LEFT JOIN (SELECT ws_sold_date_sk, ws_item_sk, sum(ws_quantity) AS sold FROM web_sales GROUP BY 1, 2) w ON ws_sold_date_sk = d_date_sk AND ws_item_sk = i_item_sk
WHERE d_year = 2001

-- name: same_person
SELECT count(*) FROM customer a JOIN customer b ON lower(a.c_last_name) = lower(b.c_last_name) AND left(a.c_first_name, 3) = left(b.c_first_name, 3)
	AND a.c_customer_sk < b.c_customer_sk AND abs(a.c_birth_year - b.c_birth_year) <= 1

-- name: mail_domains
SELECT split_part(split_part(c_email_address, '@', 2), '.', 2) AS top, upper(trim(c_salutation)), count(*), sum(ss_net_paid)
FROM store_sales JOIN customer ON c_customer_sk = ss_customer_sk GROUP BY 1, 2 ORDER BY 1, 2

-- name: row_hashes
SELECT count(DISTINCT md5(concat_ws('|', ws_order_number, ws_item_sk, ws_quantity, ws_net_paid, ws_bill_customer_sk))) FROM web_sales

-- name: wide_star
SELECT d_year, s_store_name, i_category, cd_gender, hd_buy_potential, ca_state, t_shift, sum(ss_net_profit) AS profit FROM store_sales
JOIN date_dim ON d_date_sk = ss_sold_date_sk JOIN store ON s_store_sk = ss_store_sk JOIN item ON i_item_sk = ss_item_sk
JOIN customer_demographics ON cd_demo_sk = ss_cdemo_sk JOIN household_demographics ON hd_demo_sk = ss_hdemo_sk
JOIN customer_address ON ca_address_sk = ss_addr_sk JOIN time_dim ON t_time_sk = ss_sold_time_sk
GROUP BY 1, 2, 3, 4, 5, 6, 7 ORDER BY profit, 1, 2, 3, 4, 5, 6, 7 LIMIT 50

-- name: first_channel
SELECT channel, count(*) FROM (SELECT DISTINCT ON (customer) customer, channel FROM (
	SELECT ss_customer_sk AS customer, ss_sold_date_sk AS day, 'store' AS channel FROM store_sales
	UNION ALL SELECT ws_bill_customer_sk, ws_sold_date_sk, 'web' FROM web_sales
	UNION ALL SELECT cs_bill_customer_sk, cs_sold_date_sk, 'catalog' FROM catalog_sales) every ORDER BY customer, day, channel) firsts GROUP BY 1 ORDER BY 1

-- name: streaks
SELECT max(days), count(*) FROM (SELECT count(*) AS days FROM (
	SELECT item, day - row_number() OVER (PARTITION BY item ORDER BY day) AS streak
	FROM (SELECT DISTINCT ss_item_sk AS item, ss_sold_date_sk AS day FROM store_sales WHERE ss_sold_date_sk IS NOT NULL) d) s GROUP BY item, streak) runs

-- name: outliers
SELECT count(*) FROM store_sales JOIN (SELECT ss_item_sk AS item, avg(ss_net_paid) AS mean, stddev_samp(ss_net_paid) AS spread FROM store_sales GROUP BY 1) usual
	ON item = ss_item_sk WHERE abs(ss_net_paid - mean) > 3 * spread

-- name: share_of_ticket
SELECT count(*) FROM (SELECT ss_net_paid, sum(ss_net_paid) OVER (PARTITION BY ss_ticket_number) AS ticket FROM store_sales) t WHERE ss_net_paid > 0.5 * ticket

-- name: margins
SELECT i_class, round(avg(ss_net_profit / nullif(ss_ext_sales_price, 0)), 3), round(100.0 * sum(ss_coupon_amt) / sum(ss_ext_list_price), 3)
FROM store_sales JOIN item ON i_item_sk = ss_item_sk GROUP BY 1 ORDER BY 1

-- name: price_response
SELECT i_category, corr(ss_sales_price, ss_quantity), regr_slope(ss_quantity, ss_sales_price), var_pop(ss_net_profit)
FROM store_sales JOIN item ON i_item_sk = ss_item_sk GROUP BY 1 ORDER BY 1

-- name: next_purchase
SELECT count(*), count(next_day), sum(next_day - wr_returned_date_sk) FROM (SELECT wr_returned_date_sk,
	(SELECT min(ss_sold_date_sk) FROM store_sales WHERE ss_customer_sk = wr_refunded_customer_sk AND ss_sold_date_sk > wr_returned_date_sk) AS next_day FROM web_returns) r

-- name: bought_every_year
SELECT count(*) FROM customer WHERE NOT EXISTS (SELECT 1 FROM (VALUES (1998), (1999), (2000), (2001)) y(year) WHERE NOT EXISTS (
	SELECT 1 FROM store_sales JOIN date_dim ON d_date_sk = ss_sold_date_sk WHERE ss_customer_sk = c_customer_sk AND d_year = y.year))

-- name: timestamps
SELECT date_trunc('week', sold)::date, count(*), max(sold)::date FROM (SELECT d_date + t_time * interval '1 second' AS sold
	FROM store_sales JOIN date_dim ON d_date_sk = ss_sold_date_sk JOIN time_dim ON t_time_sk = ss_sold_time_sk) s
WHERE extract(hour FROM sold) BETWEEN 9 AND 12 GROUP BY 1 ORDER BY 1

-- name: keyword_tags
SELECT word, count(*), sum(cs_net_paid) FROM catalog_sales JOIN item ON i_item_sk = cs_item_sk
JOIN (VALUES ('children'), ('water'), ('national'), ('old'), ('market')) tags(word) ON i_item_desc ILIKE '%' || word || '%' GROUP BY 1 ORDER BY 1

-- name: changed_rows
SELECT count(*) FROM (SELECT cs_item_sk, cs_order_number, cs_quantity, cs_net_paid FROM catalog_sales
	EXCEPT ALL SELECT cr_item_sk, cr_order_number, cr_return_quantity, cr_return_amount FROM catalog_returns) changed

-- name: nulls_meet
SELECT count(*) FROM (SELECT DISTINCT ss_store_sk, ss_promo_sk, ss_hdemo_sk FROM store_sales) k JOIN web_sales
	ON ws_promo_sk IS NOT DISTINCT FROM ss_promo_sk AND coalesce(ws_bill_hdemo_sk, -1) = coalesce(ss_hdemo_sk, -1)

-- name: best_of_each_month
SELECT d_year, d_moy, string_agg(brand, ', ' ORDER BY place) FROM (
	SELECT d_year, d_moy, i_brand AS brand, row_number() OVER (PARTITION BY d_year, d_moy ORDER BY sum(ss_net_paid) DESC NULLS LAST, i_brand) AS place
	FROM store_sales, date_dim, item WHERE d_date_sk = ss_sold_date_sk AND i_item_sk = ss_item_sk GROUP BY 1, 2, 3) ranked WHERE place <= 3 GROUP BY 1, 2 ORDER BY 1, 2

-- name: rolling_customers
SELECT d_date, count(DISTINCT ws_bill_customer_sk) FROM date_dim JOIN web_sales ON ws_sold_date_sk BETWEEN d_date_sk - 27 AND d_date_sk WHERE d_year = 2000 GROUP BY 1 ORDER BY 1

-- name: income_bands
SELECT ib_income_band_sk, count(*), percentile_cont(0.5) WITHIN GROUP (ORDER BY cs_quantity) FROM catalog_sales
LEFT JOIN income_band ON cs_net_paid * 10 > ib_lower_bound AND cs_net_paid * 10 <= ib_upper_bound GROUP BY 1 ORDER BY 1

-- name: billed_or_shipped
SELECT c_birth_country, count(*) FROM customer JOIN catalog_sales ON c_customer_sk IN (cs_bill_customer_sk, cs_ship_customer_sk)
WHERE c_birth_year = 1970 AND c_birth_month <= 3 GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 20

-- name: last_page
SELECT ss_ticket_number, ss_item_sk, c_last_name, i_product_name, d_date, ss_net_paid FROM store_sales
LEFT JOIN customer ON c_customer_sk = ss_customer_sk LEFT JOIN item ON i_item_sk = ss_item_sk LEFT JOIN date_dim ON d_date_sk = ss_sold_date_sk
ORDER BY d_date DESC NULLS LAST, ss_ticket_number, ss_item_sk LIMIT 50

-- name: distinct_counts_by_level
SELECT i_category, i_class, count(DISTINCT ss_customer_sk), sum(ss_quantity) FROM store_sales JOIN item ON i_item_sk = ss_item_sk GROUP BY ROLLUP (1, 2) ORDER BY 1, 2, 3
