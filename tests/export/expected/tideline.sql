-- Tideline definitions, with no rows. Fill in each secret, written as '<…>'.

CREATE TIMELINE game;
CREATE CLUSTER serving (SIZE = 'medium', REPLICATION FACTOR = 0);
CREATE CLUSTER REPLICA serving.r1 (SIZE = 'medium');

-- source clicks: timeline system, volatility nonvolatile
CREATE SOURCE "clicks" ("customer" integer, "page" text, "at" timestamp, "worth" numeric) FROM KAFKA BROKER 'broker:9092' TOPIC 'clicks' WITH (sasl_username = 'reader', sasl_password = '<clicks sasl_password>', volatility = 'nonvolatile', security_protocol = 'sasl_ssl', sasl_mechanisms = 'plain') FORMAT JSON;

-- source shop: timeline system, volatility unknown
CREATE SOURCE "shop" FROM POSTGRES CONNECTION 'user=admin dbname=shop host=upstream port=5432' PUBLICATION 'shop' FOR TABLES (
  public.people AS customers (id integer, name text, PRIMARY KEY (id), *)) WITH (password = '<shop password>');

-- source customers: timeline system, volatility unknown

-- source moves: timeline game, volatility volatile
CREATE SOURCE "moves" ("id" integer) FROM MANUAL WITH (timeline = 'game');

-- index moves_primary_idx: timeline game, volatility volatile
CREATE DEFAULT INDEX ON moves;

-- table pages: timeline system, volatility volatile
CREATE TABLE pages (page text PRIMARY KEY, section text DEFAULT 'other');

-- view visits: timeline system, volatility volatile
CREATE VIEW visits AS
    SELECT name, section, worth FROM clicks JOIN customers ON id = customer JOIN pages USING (page) WHERE page NOT LIKE '{{%';

-- materialized view busiest: timeline system, volatility volatile
SET cluster = 'serving';
CREATE MATERIALIZED VIEW busiest AS
    SELECT name, count(*) AS visits, avg(worth) AS worth FROM visits GROUP BY name ORDER BY 2 DESC, name LIMIT 3;

-- index busiest_name_idx: timeline system, volatility volatile
CREATE INDEX ON busiest (name);

-- materialized view recent: timeline system, volatility nonvolatile
CREATE MATERIALIZED VIEW recent AS SELECT page FROM clicks WHERE mz_now() < at + interval '5 minutes';

-- view recent_count: timeline system, volatility nonvolatile
CREATE VIEW recent_count AS SELECT count(*) FROM recent;

-- view reachable: timeline game, volatility volatile
CREATE VIEW reachable AS
    WITH RECURSIVE steps (id) AS (SELECT 1 UNION SELECT m.id + 1 FROM moves m JOIN steps USING (id)) SELECT * FROM steps;

-- view numbered: timeline system, volatility volatile
CREATE VIEW numbered AS SELECT page, rank() OVER (PARTITION BY section ORDER BY page) FROM pages;

-- view hashed: timeline system, volatility volatile
CREATE VIEW hashed AS SELECT md5(page) FROM pages;

-- sink busiest_out: timeline system, volatility volatile
CREATE SINK busiest_out FROM busiest INTO KAFKA BROKER 'broker:9092' TOPIC 'busiest' KEY (name) FORMAT JSON ENVELOPE UPSERT;
