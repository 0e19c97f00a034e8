-- Made version2.tideline, with: tideline-cli run --workspace version2.tideline version2.sql
ALTER SYSTEM SET clock = 'manual';
ALTER SYSTEM SET memory_budget = '2GB';
CREATE TABLE t (id int PRIMARY KEY, name text);
INSERT INTO t VALUES (1, 'a'), (2, 'b');
COPY t TO 'in.csv' WITH (FORMAT csv, HEADER);
CREATE SOURCE s FROM FILE 'in.csv' WITH (tail = true) FORMAT CSV WITH HEADER;
CREATE MATERIALIZED VIEW total AS SELECT sum(id) FROM s;
CREATE SINK changes FROM total INTO FILE 'out.csv' FORMAT CSV;
CREATE SOURCE ticks FROM LOAD GENERATOR COUNTER (TICK INTERVAL '1s');
CALL tideline.step('2 seconds');
