-- A slowly changing dimension of type 2: tonight's snapshot is compared with the
-- current versions. A version that changed or went is closed, and a new one is opened.
-- Run with: tutti run examples/slowly_changing_dimension.sql

CREATE TABLE customer_versions (
    customer int, valid_from date, valid_to date, city text NOT NULL,
    PRIMARY KEY (customer, valid_from)
);
INSERT INTO customer_versions VALUES
    (1, '2025-01-01', '2025-06-01', 'Porto'),
    (1, '2025-06-01', NULL, 'Lisbon'),
    (2, '2025-01-01', NULL, 'Oslo'),
    (3, '2025-01-01', NULL, 'Kyoto');

CREATE TABLE snapshot (customer int PRIMARY KEY, city text NOT NULL);
INSERT INTO snapshot VALUES (1, 'Lisbon'), (2, 'Bergen'), (4, 'Quito');

WITH changes AS (
    SELECT customer, valid_from, tonight.city
    FROM (SELECT * FROM customer_versions WHERE valid_to IS NULL) latest
    FULL JOIN snapshot tonight USING (customer)
    WHERE tonight.city IS DISTINCT FROM latest.city
), closed AS (
    UPDATE customer_versions v SET valid_to = '2026-03-01'
    FROM changes WHERE (v.customer, v.valid_from) = (changes.customer, changes.valid_from)
    RETURNING v.customer
), opened AS (
    INSERT INTO customer_versions SELECT customer, '2026-03-01', NULL, city FROM changes WHERE city IS NOT NULL
    RETURNING customer
)
SELECT (SELECT count(*) FROM closed) AS closed, (SELECT count(*) FROM opened) AS opened;

SELECT * FROM customer_versions ORDER BY customer, valid_from;
