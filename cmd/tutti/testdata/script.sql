-- What this prints is what psql prints.
CREATE TABLE t (k int PRIMARY KEY, "a;b" text, price numeric(8,2)); /* a /* nested; */ comment */
COPY t FROM STDIN (FORMAT csv); SELECT count(*) FROM t;
1,it's; not SQL,1.5
2,"two
lines",
3,日本語	tab,-1000
\.
SELECT * FROM t ORDER BY k;
SELECT price, k AS "two
line heading", "a;b" FROM t ORDER BY k;
SELECT E'a\';''\\' AS e, 'b\' AS plain, $x$ $$; $x$ AS a$b$, -- why; not
       (SELECT 1) AS one;;
SELECT k FROM t WHERE false;
COPY (SELECT k FROM t ORDER BY k) TO STDOUT;
SELECT 'no semicolon' AS last
