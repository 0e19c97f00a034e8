-- On top of shop.sql: views that some target has no direct match for. Each has rows after the changes of shop.py.
CREATE TYPE urgency AS ENUM ('low', 'high', 'critical');
CREATE TABLE parcels (
    id int, carrier char(4), level urgency, weight real, boxes smallint, sent date, seen timestamptz, wait interval,
    details jsonb, tags text[], seal bytea);
CREATE TABLE rates (item text, since timestamp, rate int);

CREATE MATERIALIZED VIEW floats AS
    SELECT id, weight * boxes * (1 - weight) AS product, (weight * boxes)::numeric(10, 2) AS money, weight::numeric AS exact,
           (weight * boxes * 1e6)::bigint AS millionths, weight::int AS whole,
           round(weight * 2::float8) AS even, sqrt(abs(weight)) AS root, weight + weight AS twice,
           power(boxes, 2) AS square, weight > 0.3 AS is_heavy, greatest(id, boxes, 3) AS most
    FROM parcels;
CREATE MATERIALIZED VIEW float_totals AS
    SELECT carrier, avg(weight), sum(weight), stddev_samp(boxes), max(wait), min(seen) FROM parcels GROUP BY carrier;
CREATE MATERIALIZED VIEW dates AS
    SELECT id, sent + 30 AS due, sent - boxes::int AS packed, sent + interval '1 month' AS next, date '2024-06-01' - sent AS age,
           extract(dow FROM sent) AS dow, extract(isodow FROM seen) AS isodow, extract(week FROM sent) AS week,
           date_trunc('month', sent) AS month, date_trunc('week', seen) AS monday, date_trunc('quarter', seen) AS quarter,
           seen::date AS day, to_char(sent, 'DD.MM.YYYY') AS label, extract(year FROM seen) AS year, extract(hour FROM seen) AS hour
    FROM parcels;
CREATE MATERIALIZED VIEW times AS
    SELECT id, date_bin('15 minutes', seen, timestamptz '2001-01-01 00:05+00') AS bin, seen AT TIME ZONE 'Asia/Tokyo' AS tokyo,
           seen - timestamptz '2024-01-01 00:00+00' AS since, extract(epoch FROM seen) AS epoch, seen - interval '90 minutes' AS before,
           wait > interval '1 hour' AS is_slow, (seen AT TIME ZONE 'UTC') + boxes * interval '1 day' AS stored, seal,
           datediff('hours', seen, timestamptz '2024-01-01 00:00+00') AS hours, datediff('month', sent, date '2024-03-01') AS months
    FROM parcels WHERE seen < '2030-01-01';
CREATE MATERIALIZED VIEW captions AS
    SELECT id, to_char(sent, 'Dy, FMDD Mon YYYY') AS short, to_char(seen, 'Day FMMONTH "at" HH:MI:SS pm') AS long,
           to_char(sent + 1, 'IYYY-"W"IW-ID, "Q"Q, DDD D') AS week,
           format('%s: 100%% of %3$s''s %2$s, %4$s', id, sent, level::text, boxes > 1) AS filled
    FROM parcels;
CREATE MATERIALIZED VIEW ages AS
    SELECT id, extract(year FROM age(date '2021-02-28', sent)) AS years, date_part('month', age(sent, seen)) AS months
    FROM parcels;
CREATE MATERIALIZED VIEW strings AS
    SELECT id, split_part(item, 'n', 2) AS part, lpad(item, 4, '.') AS padded, right(item, 2) AS tail, left(item, quantity) AS head,
           substr(item, quantity, 2) AS middle, regexp_replace(item, '[aeiou]', '#') AS first, regexp_replace(item, '[aeiou]', '', 'g') AS every,
           item ~ '^[a-i].+' AS matches, item LIKE '%\_%' AS has_line, concat(item, '/', id) AS path, rtrim(item, 'lk') AS trimmed,
           item::varchar(2) AS short, placed::text AS placed, (quantity > 2)::text AS is_bulk, starts_with(item, 'in') AS starts
    FROM orders;
CREATE MATERIALIZED VIEW documents AS
    SELECT id, details ->> 'size' AS size, details #>> '{to,city}' AS city, details -> 'to' AS address,
           details @> '{"size": 2}' AS is_second, jsonb_typeof(details) AS kind, 'frail' = ANY (tags) AS is_frail, cardinality(tags)
    FROM parcels;
CREATE MATERIALIZED VIEW elements AS
    SELECT id, mark FROM parcels, jsonb_array_elements_text(details -> 'marks') AS mark
    UNION ALL SELECT id, unnest(tags) FROM parcels
    UNION ALL SELECT id, n::text FROM parcels, generate_series(2, boxes) AS n
    UNION ALL SELECT id, part FROM orders, unnest(string_to_array(item, 'n')) AS part WHERE quantity = ANY (ARRAY[1, 3]);
CREATE MATERIALIZED VIEW gathered AS
    SELECT city, string_agg(name, ', ' ORDER BY name) AS names, array_agg(id ORDER BY id DESC) AS ids, jsonb_agg(id ORDER BY id) AS listed,
           string_agg(name, '' ORDER BY id DESC) AS newest_first
    FROM customers GROUP BY city;
CREATE MATERIALIZED VIEW nothing_counted AS SELECT count(*) AS n, coalesce(sum(quantity), -1) AS total, max(item),
    coalesce(sum(price), 0) / nullif(count(*), 0) AS mean FROM orders WHERE id < 0;

CREATE MATERIALIZED VIEW shares_of_orders AS
    SELECT id, 100 / (SELECT count(*) FROM orders o WHERE o.customer = c.id) AS percent,
           (1::float8 / (SELECT count(*) FROM orders o WHERE o.customer = c.id))::numeric(4, 3) AS share
    FROM customers c WHERE id IN (SELECT customer FROM orders);
CREATE MATERIALIZED VIEW labelled AS
    SELECT id, jsonb_build_object('n', boxes, 'to', details #>> '{to,city}', 'two', boxes = 2) AS label FROM parcels;

CREATE MATERIALIZED VIEW memberships AS
    SELECT id, quantity IN (SELECT boxes FROM parcels) AS is_in, quantity > ALL (SELECT id FROM customers WHERE id < 3) AS is_above,
           EXISTS (SELECT FROM customers c WHERE c.id = customer AND vip) AS is_vip
    FROM orders;
CREATE MATERIALIZED VIEW not_in AS
    SELECT id FROM customers c WHERE id NOT IN (SELECT quantity FROM orders WHERE customer = c.id);
CREATE MATERIALIZED VIEW dearest_each AS
    SELECT id FROM orders WHERE (customer, price) IN (SELECT customer, max(price) FROM orders GROUP BY customer);
CREATE MATERIALIZED VIEW looked_up AS
    SELECT id, (SELECT name FROM customers c WHERE c.id = o.customer) AS name,
           (SELECT count(*) + 1 FROM customers c WHERE c.id < o.quantity) AS place,
           (SELECT p.id FROM orders p WHERE p.customer = o.customer ORDER BY p.price DESC, p.id LIMIT 1) AS dearest
    FROM orders o;
CREATE MATERIALIZED VIEW per_group AS
    SELECT customer, count(*), (SELECT city FROM customers c WHERE c.id = customer) FROM orders GROUP BY customer;
CREATE MATERIALIZED VIEW best_two AS
    SELECT c.id, best.price, totals.n FROM customers c
    LEFT JOIN LATERAL (SELECT price FROM orders WHERE customer = c.id ORDER BY price DESC LIMIT 2) best ON true,
    LATERAL (SELECT count(*) AS n FROM parcels WHERE boxes = c.id) totals;
CREATE MATERIALIZED VIEW largest AS
    SELECT o.id, c.name FROM orders o JOIN customers c ON c.id = o.customer AND o.price = (SELECT max(price) FROM orders WHERE customer = c.id)
    WHERE (item, quantity) NOT IN (('ink', 1), ('pen', 2));
CREATE MATERIALIZED VIEW first_items AS SELECT DISTINCT ON (item) item, price FROM orders ORDER BY item, price DESC LIMIT 3;
CREATE MATERIALIZED VIEW calendar AS
    SELECT day::date, count(id) FROM generate_series(date '2024-01-28', date '2024-02-02', interval '1 day') day
    LEFT JOIN orders ON placed::date = day::date GROUP BY 1;
CREATE MATERIALIZED VIEW unequal AS SELECT c.id, p.id AS parcel FROM customers c JOIN parcels p ON c.id < p.boxes;
CREATE MATERIALIZED VIEW second_page AS SELECT id, price FROM orders ORDER BY price, id LIMIT 4 OFFSET 3;

CREATE MATERIALIZED VIEW ranks AS
    SELECT customer, quantity, rank() OVER w, dense_rank() OVER w, sum(price) OVER w AS running,
           count(*) FILTER (WHERE quantity > 2) OVER (PARTITION BY customer) AS bulk
    FROM orders WINDOW w AS (PARTITION BY customer ORDER BY quantity DESC);
CREATE MATERIALIZED VIEW neighbours AS
    SELECT id, lag(id) OVER w, lead(id, 2, 0) OVER w, ntile(4) OVER w, first_value(id) OVER w,
           sum(id) OVER (w ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS earlier
    FROM (SELECT DISTINCT id FROM customers) c WINDOW w AS (ORDER BY id);
CREATE MATERIALIZED VIEW shares AS
    SELECT item, round(100.0 * count(*) / sum(count(*)) OVER (), 2) AS share FROM orders GROUP BY item;

CREATE MATERIALIZED VIEW tumbling AS
    SELECT window_start, window_end, count(*) FROM TUMBLE(orders, placed, INTERVAL '7 days', INTERVAL '1 hour') GROUP BY 1, 2;
CREATE MATERIALIZED VIEW hopping AS SELECT id, window_start, window_end FROM HOP(parcels, seen, INTERVAL '2 hours', INTERVAL '5 hours');
CREATE MATERIALIZED VIEW counted_windows AS SELECT window_start, count(*) FROM TUMBLE(orders, quantity, 2) GROUP BY 1;
CREATE MATERIALIZED VIEW sessions AS
    SELECT item, window_start, window_end, count(*) FROM SESSION(orders, placed, INTERVAL '31 days', item) GROUP BY 1, 2, 3;
CREATE MATERIALIZED VIEW rated AS
    SELECT o.id, r.rate FROM orders o ASOF LEFT JOIN rates r ON o.item = r.item AND o.placed >= r.since;
CREATE MATERIALIZED VIEW next_rate AS SELECT o.id, r.since FROM orders o ASOF JOIN rates r ON r.since > o.placed;

CREATE MATERIALIZED VIEW levels AS
    SELECT carrier, max(level), count(*) FILTER (WHERE level >= 'high') AS urgent FROM parcels GROUP BY carrier;
CREATE MATERIALIZED VIEW most_urgent AS SELECT id, level FROM parcels WHERE level <> 'low' ORDER BY level DESC, id LIMIT 3;
CREATE FUNCTION with_tax(amount numeric, rate numeric DEFAULT 0.25) RETURNS numeric LANGUAGE sql STRICT
    AS 'SELECT round(amount * (1 + rate), 2)';
CREATE FUNCTION spent(who int) RETURNS numeric LANGUAGE sql AS 'SELECT sum(with_tax(price)) FROM orders WHERE customer = $1';
CREATE FUNCTION orders_of(who int) RETURNS TABLE (item text, units bigint) LANGUAGE sql
    AS 'SELECT item, quantity FROM orders WHERE customer = who';
CREATE MATERIALIZED VIEW called AS
    SELECT id, spent(id), with_tax(id, rate => 0.5), o.* FROM customers, orders_of(id) o;
