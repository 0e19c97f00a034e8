-- One query a line. Each is maintained, and must give PostgreSQL's names, types and rows, or its SQLSTATE.

-- Joins
SELECT * FROM t0 NATURAL JOIN t1
SELECT * FROM t0 FULL JOIN (SELECT a::bigint, b AS d FROM t1) s USING (a)
SELECT j.a, t1.c FROM t0 RIGHT JOIN t1 USING (a, b) AS j
SELECT x, y FROM (t0 JOIN t1 USING (a)) AS j (x, y)
SELECT t0.a, count(t1.*), count(t1) AS rows FROM t0 LEFT JOIN t1 ON t0.a = t1.b GROUP BY 1
SELECT t0.a, t1.b FROM t0 JOIN t1 ON t0.a * 1.0 = t1.b * 1.00
SELECT t0.a, t1.b FROM t0 JOIN t1 ON t0.a::float8 * -1 = t1.b::real * 0
SELECT t0.a, t1.b FROM t0 JOIN t1 ON t0.a * interval '1 day' = t1.b * interval '24 hours'
SELECT t0.a, t1.b, t2.c FROM t0, t1, t2 WHERE t0.a + 1 = t1.a AND t1.b - 1 = t2.b
SELECT t0.a, t1.b FROM t0, t1 WHERE (t0.a = t1.a AND t0.b = 1) OR (t0.a = t1.a AND t1.b = 2)
SELECT t0.a, t1.b FROM t0 LEFT JOIN t1 ON t1.a IN (SELECT a FROM t2 WHERE t2.b = t0.b)
SELECT t0.a, t1.b FROM t0 FULL JOIN t1 ON t0.a = t1.a AND t1.b IN (SELECT a FROM t2)
SELECT t0.a, s.n FROM t0, t1 JOIN LATERAL (SELECT t0.a + t1.a AS n) s ON s.n > 6
SELECT t0.a, s.b FROM t0, LATERAL (SELECT b FROM t1 ORDER BY b, a, c LIMIT t0.a) s
SELECT t0.a, s.n FROM t0, LATERAL (VALUES (t0.b), (t0.c), (9)) s (n)

-- Subqueries
SELECT a, ARRAY(SELECT b FROM t1 WHERE t1.a = t0.a ORDER BY b DESC) FROM t0
SELECT (SELECT max(t0.a) + count(*) FROM t1) AS n FROM t0
SELECT a, (SELECT count(*) FROM t1 WHERE t1.a = t0.a) FROM t0 GROUP BY a HAVING max(b) > (SELECT min(b) FROM t2)
SELECT (SELECT min(b) FROM t1 WHERE t1.a = t0.a) AS m, count(*) FROM t0 GROUP BY 1
SELECT sum((SELECT count(*) FROM t1 WHERE t1.a = t0.a)) FROM t0
SELECT a FROM t0 WHERE (a, b) < ANY (SELECT b, c FROM t1)
SELECT a FROM t0 WHERE (a, b) = (SELECT min(a), min(b) FROM t1)
SELECT a FROM t0 WHERE a::text LIKE ANY (SELECT b || '%' FROM t1)
SELECT a, a * 1.0 NOT IN (SELECT b * 1.00 FROM t1 WHERE b > 2) AS absent FROM t0
SELECT a, rank() OVER (ORDER BY a) IN (SELECT b FROM t1) AS hit FROM t0
SELECT a, (SELECT string_agg(b::text, '-' ORDER BY b) FROM t1 WHERE t1.a = t0.a) FROM t0
SELECT a FROM t0 ORDER BY a LIMIT (SELECT count(*) FROM t1)
WITH big AS (SELECT * FROM t0 WHERE a > 1), bigger AS (SELECT * FROM big WHERE b > 1) SELECT big.a FROM big, bigger WHERE big.a = bigger.b

-- Grouping
SELECT a + b AS total, count(*) FROM t0 GROUP BY a + b
SELECT a % 2 AS parity, sum(b) FROM t0 GROUP BY parity
SELECT a, b, grouping(a, b), sum(c) FROM t0 GROUP BY GROUPING SETS ((a), (b), (a, b), ())
SELECT a, b, c, count(*) FROM t0 GROUP BY DISTINCT a, ROLLUP ((b, c), a)
SELECT 1 AS one FROM t0 HAVING count(*) > 3
SELECT avg(a), round(var_samp(a), 8) AS v, round(stddev_pop(b), 8) AS s, round(corr(a, b)::numeric, 8) AS r, bit_or(a), bool_and(a > 0) FROM t0
SELECT a, percentile_disc(0.5) WITHIN GROUP (ORDER BY b), percentile_cont(0.25) WITHIN GROUP (ORDER BY b DESC), mode() WITHIN GROUP (ORDER BY c) FROM t0 GROUP BY a
SELECT rank(2) WITHIN GROUP (ORDER BY a), dense_rank(2) WITHIN GROUP (ORDER BY a DESC) FROM t0
SELECT array_agg(DISTINCT a ORDER BY a DESC), string_agg(DISTINCT b::text, ','), jsonb_agg(c ORDER BY c) FILTER (WHERE c > 1) FROM t0
SELECT min(a::text), max(b * 0.5), min(date '2020-01-01' + c) AS first, max(a::float8) AS most, count(DISTINCT (a, b)), sum(DISTINCT a * 1.5) FROM t0
SELECT generate_series(1, a) AS n, count(*) FROM t0 GROUP BY 1

-- Windows
SELECT a, percent_rank() OVER w, cume_dist() OVER w FROM t0 WINDOW w AS (ORDER BY a)
SELECT a, b, sum(c) OVER (w ORDER BY b), count(*) OVER w FROM t0 WINDOW w AS (PARTITION BY a)
SELECT a, sum(sum(b)) OVER (ORDER BY a) FROM t0 GROUP BY a
SELECT a, b, c, nth_value(c, 2) OVER w, lag(a, b, -1) OVER w, array_agg(a) OVER w FROM t0 WINDOW w AS (ORDER BY a, b, c)
SELECT a, count(*) OVER (ORDER BY timestamp '2020-01-01' + a * interval '1 day' RANGE '36 hours' PRECEDING) FROM t0
SELECT a, avg(b) OVER (ORDER BY a * 0.5 DESC RANGE BETWEEN 0.5 PRECEDING AND 1 FOLLOWING) FROM t0
SELECT * FROM (SELECT a, b, row_number() OVER (PARTITION BY a ORDER BY b) AS n FROM t0) s WHERE n <= 2 AND a > 1
SELECT a FROM t0 ORDER BY a OFFSET 1 FETCH FIRST 2 ROWS WITH TIES

-- Set-returning functions, arrays and rows
SELECT a, n, place FROM t0, unnest(ARRAY[b, c]) WITH ORDINALITY u (n, place)
SELECT * FROM t0, unnest(ARRAY[a], ARRAY[b, c]) u (x, y)
SELECT a, g FROM t0 LEFT JOIN generate_series(1, a - 2) g ON true
SELECT * FROM ROWS FROM (generate_series(1, 3), jsonb_each('{"k": 1}')) WITH ORDINALITY
SELECT generate_series(1, a) AS x, generate_series(1, b) AS y, generate_series(1, generate_series(1, 2)) AS z FROM t0
SELECT (jsonb_each(jsonb_build_object('a', a, 'b', b))).* FROM t0
SELECT t0::text, to_jsonb(t0), (t0).a, ROW(t0.*, 1) IS NULL AS blank, (ARRAY[a, b, c])[2:] AS rest FROM t0
SELECT * FROM upper('a') u, abs(-1)
SELECT a FROM t0 WHERE (a, b) IN ((1, 2), (2, NULL), (3, 3)) OR (b, c) >= (3, 2) OR a BETWEEN SYMMETRIC c AND b

-- Set operations and recursion
SELECT a FROM t0 UNION SELECT 1.5 UNION ALL SELECT NULL UNION ALL SELECT '7'
(SELECT a FROM t0 ORDER BY a LIMIT 2) UNION ALL (VALUES (1), (2)) ORDER BY 1 DESC LIMIT 3
WITH RECURSIVE n (i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 50) SELECT sum(i) FROM n
WITH RECURSIVE p AS (SELECT a, b, ARRAY[a] AS path FROM t0 WHERE a = 1 UNION ALL SELECT t0.a, t0.b, path || t0.a FROM p JOIN t0 ON t0.a = p.b WHERE t0.a <> ALL (path)) SELECT path FROM p
WITH RECURSIVE r (x) AS (SELECT 1.0 UNION SELECT DISTINCT t1.b * 1.0 FROM r JOIN t1 ON t1.a = x) SELECT x FROM r
WITH RECURSIVE plain AS (SELECT 1 AS x UNION SELECT 2), r (x) AS (SELECT x FROM plain UNION SELECT b FROM r LEFT JOIN t2 ON a = x) SELECT * FROM r
WITH RECURSIVE first AS (SELECT * FROM second), second AS (SELECT a FROM t0) SELECT * FROM first

-- Names and types of results
SELECT 1, 2147483648 AS big, 1.50 AS exact, 'x'::varchar, a::text, CASE WHEN a > 1 THEN b END, nullif(a, 1), greatest(a, 2.5), EXISTS (SELECT) FROM t0
SELECT true AS yes, NULL AS nothing, 'a' AS text, ARRAY['a'], (SELECT 1 AS inner), date '2020-01-01', interval '1' day, -a AS minus, a IS NULL AS blank FROM t0
SELECT FROM t0

-- Refusals
SELECT d FROM t0
SELECT a FROM t0, t1
SELECT t0.a FROM t0 s
SELECT * FROM t0, t0
SELECT b FROM t0 GROUP BY a
SELECT (SELECT t0.b) FROM t0 GROUP BY a
SELECT a FROM t0 WHERE sum(a) > 1
SELECT sum(sum(a)) FROM t0
SELECT a FROM t0 WHERE rank() OVER () = 1
SELECT rank() FROM t0
SELECT a FROM t0 WHERE a
SELECT a FROM t0 ORDER BY 2
SELECT DISTINCT a FROM t0 ORDER BY b
SELECT DISTINCT ON (a) a FROM t0 ORDER BY b
SELECT a FROM t0 UNION SELECT a, b FROM t0
SELECT a FROM t0 UNION SELECT true
SELECT a FROM t0 WHERE a IN (SELECT a, b FROM t1)
SELECT a + true FROM t0
SELECT lowr('a')
SELECT * FROM t0 JOIN t1 USING (d)
SELECT a FROM t0 WHERE generate_series(1, 2) = 1
WITH RECURSIVE r (x) AS (SELECT 1 UNION SELECT max(x) FROM r) SELECT * FROM r
WITH RECURSIVE r (x) AS (SELECT 1 UNION SELECT a.x FROM r a, r b) SELECT * FROM r
WITH RECURSIVE r (x) AS (SELECT 1 UNION SELECT x + 0.5 FROM r) SELECT * FROM r
WITH RECURSIVE r (x) AS (SELECT x FROM r UNION SELECT 1) SELECT * FROM r

-- Result types
SELECT nullif(a::varchar(3), '1') AS v, nullif(a::smallint, 1.0) AS n, nullif(a, 1::real) AS f, nullif(a::real, 1.0) AS r, nullif('1', b::varchar) AS u FROM t0

-- The order of a sorted subquery, a function or a list carries over
SELECT string_agg(b::text, ','), array_agg(a) FROM (SELECT * FROM t0 ORDER BY a DESC, b NULLS FIRST) s
SELECT c, jsonb_agg(a) FROM (SELECT a, c FROM t0 ORDER BY b DESC, a) s GROUP BY c
WITH s AS (SELECT a FROM t0 ORDER BY b DESC, a) SELECT * FROM (SELECT a + 1 AS n FROM s WHERE a > 0) r LIMIT 3
SELECT a, row_number() OVER (), lag(a) OVER (), sum(a) OVER (ROWS 1 PRECEDING), rank() OVER () FROM (SELECT a FROM t0 ORDER BY a DESC) s
SELECT a, last_value(a) OVER (), array_agg(a) OVER (), count(*) OVER () FROM (SELECT a FROM t0 ORDER BY a DESC) s
SELECT DISTINCT ON (a) a, b FROM (SELECT a, b FROM t0 ORDER BY a, b DESC) s
SELECT ARRAY(SELECT unnest(ARRAY[c, a, b])), (SELECT jsonb_agg(e) FROM jsonb_array_elements(jsonb_build_array(b, a)) e) FROM t0
SELECT a, b, array_agg(x) FROM (SELECT DISTINCT a, b FROM t0) s, unnest(ARRAY[b, 9, a]) x GROUP BY a, b
SELECT a, (SELECT x FROM (VALUES (c), (b), (a)) v (x) WHERE x IS NOT NULL LIMIT 1) FROM t0
SELECT ARRAY(SELECT 9 UNION ALL (SELECT a FROM t0 ORDER BY a DESC) UNION ALL VALUES (8), (7) UNION ALL SELECT unnest('{6,5}'::int[]))
WITH RECURSIVE down (n) AS (SELECT max(a) FROM t0 UNION ALL SELECT n - 1 FROM down WHERE n > 0) SELECT array_agg(n) FROM down
SELECT array_agg(n) FROM (SELECT row_number() OVER (ORDER BY a DESC) AS n FROM t0 LIMIT 3) s
SELECT x FROM unnest(ARRAY[2, 1, 1, 3]) x ORDER BY x FETCH FIRST ROW WITH TIES
SELECT x, y FROM (SELECT array_agg(a) AS xs, array_agg(-b) AS ys FROM t0) s, unnest(xs, ys) u (x, y)
SELECT array_agg(a ORDER BY 12 / a) FILTER (WHERE a <> 0) FROM t0

-- char(n)
SELECT a::char(3), length(a::char(3)), octet_length(a::char(3)), a::char(3) || '|' AS joined, concat(a::char(3), '|'), 'abc'::char, true::char(5) AS t FROM t0
SELECT a::char(3) = '1 ' AS l, a::char(3) = '1 '::text AS t, a::char(3) = '1 '::varchar AS v, a::char(3) LIKE '1' AS p, a::char(3) ~ ' $' AS r, a::char(2) IN ('1  ', '2') AS i FROM t0
SELECT t0.a, t1.b FROM t0 JOIN t1 ON t0.a::char(2) = t1.b::char(4)
SELECT t0.a, t1.b FROM t0 JOIN t1 ON (t0.a || ' ')::varchar = t1.b::char(4)
SELECT a::char(2)::char(4), max(b::char(3)), array_agg(c::char(2) ORDER BY c), to_jsonb(a::char(2)::char(4)), nullif(a::char(2)::char(4), '1') FROM t0 GROUP BY 1
SELECT count(DISTINCT x) FROM (SELECT a::char(2) FROM t0 UNION ALL SELECT b::char(3) FROM t1) s (x)

-- json
SELECT to_json(t0), row_to_json(t0, true), array_to_json(ARRAY[a, b]), to_json(a * 1e20::float8) AS f, to_json('NaN'::real) AS n, to_json(timestamptz '2020-01-01') AS t FROM t0
SELECT json_build_object('b', b, a IS NULL, json_build_array(a, 'x"', ARRAY[c]), 'j', '{"z":1}'::jsonb), json_build_object() AS e, json_object('{k,v}') FROM t0
SELECT json_agg(a ORDER BY a), json_agg(nullif(ARRAY[a], '{1}') ORDER BY a) AS arrays, json_agg(t0 ORDER BY a, b, c) AS rows, json_object_agg(coalesce(a, 0), b ORDER BY a, b) FROM t0
SELECT j, j -> 'k' AS k, j ->> 'é' AS e, j #> ARRAY['l', a::text] AS l, j -> 'l' ->> -a AS r, json_typeof(j -> 'l' -> a), json_strip_nulls(j), j::jsonb::json AS b FROM t0, (SELECT ' {"k": 1, "l" : [ 1.0e1 , "],\"", {"x": [ ], "y": null}, null], "k":{ }, "\u00e9": "\n"} '::json) s (j)
SELECT key, value::text, json_array_length(value), json_array_elements_text(value), json_object_keys('{"b":1,"a":2,"b":3}') FROM json_each('{"b": [ ], "a": [[1 ,2], "x"]}')
SELECT r.* FROM t0, jsonb_to_recordset(jsonb_build_array(t0, '{"tags": [1, null], "j": "s", "b": "7"}'::jsonb)) r (a text, b numeric(3,1), tags int[], j jsonb)
SELECT * FROM json_to_record('{"a": {"z":1, "y":2}, "d": "2020-01-01"}') AS (a text, d date, missing int)
SELECT * FROM jsonb_to_recordset('[1]') r (a int)
SELECT * FROM jsonb_to_record('{}')
SELECT to_json(a) = to_json(b) FROM t0

-- Named arguments, and casts written as calls
SELECT make_interval(days => a, secs := 1.5), make_date(2020, day => 2, month => 3), jsonb_set('{}', '{k}', '1', create_if_missing => b > 1) FROM t0
SELECT make_date(2020, year => 2020, day => 1)
SELECT make_interval(days => 1, 2)
SELECT float8(a), text(b), timestamptz(date '2020-01-01'), int2('3') FROM t0

-- Shapes that the optimizer rewrites
SELECT a, a < ANY (SELECT b FROM t1) AS l, a >= ALL (SELECT b * 1.0 FROM t1 WHERE t1.a = t0.b) AS g, a::text <= ALL (SELECT b::varchar FROM t1 WHERE b > 1) AS t, (a > 1) > ANY (SELECT b > 1 FROM t1) AS f FROM t0
SELECT a, a::real > ANY (SELECT b FROM t1 WHERE c = 1) AS f, '2' > ALL (SELECT b FROM t1 WHERE c = t0.c) AS u, date '2020-01-01' + a < ALL (SELECT timestamp '2020-01-03' FROM t1) AS d FROM t0
SELECT a, b, (a, b) NOT IN (SELECT b, c FROM t1 WHERE a = 1) AS n, (a, 1) IN (SELECT b, c FROM t1) AS i, (a, b) > ALL (SELECT b, c FROM t1 WHERE a = t0.c) AS g FROM t0
SELECT * FROM (SELECT a, b, c, row_number() OVER w AS n, rank() OVER w FROM t0 WINDOW w AS (PARTITION BY a ORDER BY b DESC, c)) s WHERE 3 > n
SELECT * FROM (SELECT a, b, row_number() OVER w AS n, count(*) OVER w, sum(b) OVER () FROM t0 WINDOW w AS (PARTITION BY a ORDER BY b)) s WHERE n = 2
SELECT a, (SELECT b FROM (SELECT b, row_number() OVER (ORDER BY b) AS n FROM t1 WHERE t1.a = t0.a) s WHERE n = 2) FROM t0
SELECT t0.*, t1.a AS k FROM t0 JOIN t1 ON t1.a IN (t0.a, t0.b, t0.c)
SELECT t0.a, t1.a AS k, t2.b FROM t0, t2, t1 WHERE t1.a = ANY (ARRAY[t0.a * 1.0, t0.b * 1.00, NULL]) AND t2.a = t1.b
SELECT a FROM t0 WHERE EXISTS (SELECT FROM t1 WHERE t1.a::text = t0.a::varchar OR t1.b::text = t0.a::varchar)
SELECT t0.a, s.bs FROM t0 JOIN (SELECT array_agg(b ORDER BY b) AS bs FROM t1 GROUP BY a) s ON t0.a::bigint = ANY (s.bs)

-- A subquery in an aggregate is computed whether or not the aggregate's result is used
SELECT CASE WHEN avg(b) > 0 THEN count(*) FILTER (WHERE b - 1 IN (SELECT a FROM t1)) END AS n FROM t0
SELECT a FROM t0 GROUP BY a HAVING count(*) > 0 AND count(*) FILTER (WHERE b IN (SELECT a FROM t1 EXCEPT SELECT 1)) > 0
SELECT coalesce(max(c) - 2, rank(2) WITHIN GROUP (ORDER BY (SELECT min(b) * 2 FROM t1 WHERE t1.a = t0.a))) AS r FROM t0 GROUP BY b

-- Outer values that are equal, but spelled differently
SELECT s.*, x.k FROM (SELECT b, round(1.0, a % 3) AS n FROM t0) s, LATERAL (WITH RECURSIVE r (m, k) AS (SELECT s.n, 0 UNION SELECT m, k + 1 FROM r WHERE k < 1) TABLE r) x

-- DISTINCT ON comes before set-returning functions that its ORDER BY does not need
SELECT DISTINCT ON (a) a, b, generate_series(1, c) FROM t0 ORDER BY a, b, c
SELECT DISTINCT ON (a % 2) (SELECT max(b) FROM t1 WHERE t1.a = t0.a) AS m, generate_series(1, 2) + (SELECT min(a) FROM t1) AS i FROM t0 ORDER BY a % 2, 1
SELECT DISTINCT ON (a) a, generate_series(1, 3) AS g FROM t0 ORDER BY a, g DESC
SELECT DISTINCT ON (a, generate_series(1, 2)) a, count(*) FROM t0 GROUP BY a ORDER BY a

-- Each level reads the next more than once, which must not multiply
SELECT a, b FROM t0 WHERE (a, b) NOT IN (SELECT a, b FROM t1 WHERE (a, b) NOT IN (SELECT a, b FROM t0 WHERE (a, b) NOT IN (SELECT a, b FROM t1 WHERE (a, b) NOT IN (SELECT a, b FROM t0 WHERE (a, b) NOT IN (SELECT a, b FROM t1 WHERE (a, b) NOT IN (SELECT a, b FROM t0 WHERE (a, b) NOT IN (SELECT a, b FROM t1 WHERE (a, b) NOT IN (SELECT a, b FROM t0 WHERE (a, b) NOT IN (SELECT 1, 2)))))))))
SELECT a FROM t0 WHERE b > ALL (SELECT b FROM t1 WHERE b IS NOT NULL AND c NOT IN (SELECT a FROM t1 WHERE a IS NOT NULL AND c NOT IN (SELECT b FROM t1 WHERE b IS NOT NULL AND c NOT IN (SELECT a FROM t1 WHERE a IS NOT NULL AND c NOT IN (SELECT b FROM t1 WHERE b IS NOT NULL AND c NOT IN (SELECT a FROM t1 WHERE a IS NOT NULL AND c NOT IN (SELECT t0.c)))))))
