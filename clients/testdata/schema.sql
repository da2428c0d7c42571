-- An ordinary schema, which has some of everything that the catalogs describe.
CREATE ROLE analyst LOGIN CONNECTION LIMIT 5;
CREATE ROLE readers;
GRANT readers TO analyst;
CREATE SCHEMA sales;
COMMENT ON SCHEMA sales IS 'What was sold';
CREATE TYPE mood AS ENUM ('sad', 'fine', 'very happy');
CREATE SEQUENCE ticket AS integer START 100 INCREMENT 5 MAXVALUE 100000 CYCLE;

CREATE TABLE customer (
    id serial PRIMARY KEY,
    name varchar(40) NOT NULL,
    email text UNIQUE,
    country char(2) DEFAULT 'NZ',
    status varchar(10) NOT NULL DEFAULT 'new' CHECK (status IN ('new', 'active', 'gone')),
    feeling mood DEFAULT 'fine',
    balance numeric(12,2) DEFAULT 0 CONSTRAINT solvent CHECK (balance >= 0 AND balance < 1e6),
    tags text[] DEFAULT '{}',
    joined timestamptz DEFAULT now(),
    "Odd Name" boolean DEFAULT false
);
COMMENT ON TABLE customer IS 'Those who buy';
COMMENT ON COLUMN customer.email IS 'It''s unique';

CREATE TABLE sales.purchase (
    id bigint GENERATED ALWAYS AS IDENTITY,
    customer_id integer NOT NULL REFERENCES customer ON DELETE CASCADE,
    day date NOT NULL DEFAULT CURRENT_DATE,
    ticket integer DEFAULT nextval('ticket'),
    quantity smallint CHECK (quantity BETWEEN 1 AND 99),
    price numeric(8,2),
    total numeric GENERATED ALWAYS AS (quantity * price) STORED,
    PRIMARY KEY (id)
);
CREATE TABLE sales.line (
    purchase_id bigint,
    number integer,
    note text DEFAULT 'none',
    CONSTRAINT line_key PRIMARY KEY (purchase_id, number),
    CONSTRAINT line_purchase FOREIGN KEY (purchase_id) REFERENCES sales.purchase (id) ON UPDATE RESTRICT DEFERRABLE INITIALLY DEFERRED
);
COMMENT ON CONSTRAINT line_purchase ON sales.line IS 'Checked at commit';
CREATE TABLE sample (
    a smallint, b bigint DEFAULT -1, c real, d double precision DEFAULT 1.5, e numeric, f varchar, g bytea, h uuid, i json,
    j jsonb DEFAULT '{"a": 1}', k time(3), l timetz, m timestamp(0) DEFAULT '2020-01-01', n interval DEFAULT '1 day', o integer[], p oid, q name, r "char"
);

CREATE INDEX purchase_day ON sales.purchase (day DESC, customer_id) INCLUDE (price);
CREATE UNIQUE INDEX customer_name ON customer (lower(name)) WHERE status <> 'gone';
CREATE INDEX sample_sum ON sample ((a + b), c NULLS FIRST);
COMMENT ON INDEX customer_name IS 'No twins';

CREATE FUNCTION with_tax(amount numeric, rate numeric DEFAULT 0.15) RETURNS numeric LANGUAGE sql STRICT AS 'SELECT amount * (1 + rate)';
CREATE FUNCTION sales.days_of(who integer) RETURNS TABLE (day date, total numeric) LANGUAGE sql
    AS 'SELECT day, total FROM sales.purchase WHERE customer_id = who';

CREATE VIEW active AS SELECT id, upper(name) AS name, balance * 2 + 1 AS credit FROM customer WHERE status = 'active' AND (balance > 10 OR email LIKE '%@%');
CREATE VIEW sales.summary (who, spent, size) AS
    SELECT c.name, with_tax(sum(p.total)), CASE WHEN count(*) > 1 THEN 'many' ELSE 'one' END
    FROM customer c LEFT JOIN sales.purchase p ON p.customer_id = c.id AND p.day > '2020-01-01'
    WHERE EXISTS (SELECT 1 FROM active a WHERE a.id = c.id) GROUP BY c.name HAVING count(*) > 0 ORDER BY 1 DESC LIMIT 10;
CREATE VIEW everyone AS
    WITH recent AS (SELECT customer_id, row_number() OVER (PARTITION BY customer_id ORDER BY day) AS n FROM sales.purchase)
    SELECT customer_id AS id FROM recent WHERE n = 1 UNION ALL SELECT id FROM (SELECT * FROM active) a;
COMMENT ON VIEW active IS 'Those who still buy';

INSERT INTO customer (name, email, status, balance, tags, joined) VALUES
    ('Ann', 'ann@example.com', 'active', 12.5, '{a,"b c"}', '2024-01-02 03:04:05+00'), (E'Bo\tb', NULL, 'new', 0, NULL, '2024-02-03');
INSERT INTO sales.purchase (customer_id, day, quantity, price) VALUES (1, '2024-03-01', 2, 9.99), (1, '2024-03-02', 1, 5);
INSERT INTO sales.line VALUES (1, 1, 'first'), (1, 2, NULL);
INSERT INTO sample (a, c, g, h, o, p, q, r) VALUES (1, 0.1, '\x00ff', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{1,NULL}', 7, 'n', 'x');

CREATE MATERIALIZED VIEW sales.daily AS SELECT day, sum(total) AS total FROM sales.purchase GROUP BY day;
CREATE UNIQUE INDEX daily_day ON sales.daily (day);

GRANT USAGE ON SCHEMA sales TO readers;
GRANT SELECT ON customer, active, sales.purchase TO readers;
GRANT INSERT, UPDATE ON customer TO analyst WITH GRANT OPTION;
GRANT USAGE ON SEQUENCE ticket TO analyst;
ALTER TABLE sample OWNER TO analyst;
ALTER DEFAULT PRIVILEGES IN SCHEMA sales GRANT SELECT ON TABLES TO readers;
