-- A Merge with a reject link: every account is kept, with its payment if it has one,
-- and a payment that has no account is set aside. Both inputs are read once.
-- Run with: tutti run examples/merge_reject.sql

CREATE TABLE accounts (account int PRIMARY KEY, owed numeric(10, 2) NOT NULL);
INSERT INTO accounts SELECT n, 100 FROM generate_series(1, 100000) n;

CREATE TABLE payments (account int PRIMARY KEY, paid numeric(10, 2) NOT NULL);
INSERT INTO payments SELECT n, 25 FROM generate_series(2, 100006, 2) n;

CREATE TABLE statements (account int PRIMARY KEY, owed numeric(10, 2) NOT NULL);
CREATE TABLE stray_payments (account int PRIMARY KEY, paid numeric(10, 2) NOT NULL);

WITH merged AS (
    SELECT account, owed, paid FROM accounts FULL JOIN payments USING (account)
), rejected AS (
    INSERT INTO stray_payments SELECT account, paid FROM merged WHERE owed IS NULL
)
INSERT INTO statements SELECT account, owed - coalesce(paid, 0) FROM merged WHERE owed IS NOT NULL;

SELECT owed, count(*) FROM statements GROUP BY owed ORDER BY owed;
SELECT * FROM stray_payments ORDER BY account;
