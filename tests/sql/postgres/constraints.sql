-- One statement a line, run in turn. Each must give PostgreSQL's rows or its SQLSTATE.

-- Foreign keys and their actions
CREATE TABLE parent (id int PRIMARY KEY, code text UNIQUE, a int, b int, UNIQUE (a, b))
CREATE TABLE kept (parent int REFERENCES parent)
CREATE TABLE follows (id int PRIMARY KEY, parent bigint REFERENCES parent ON UPDATE CASCADE ON DELETE CASCADE)
CREATE TABLE below (follows int REFERENCES follows ON DELETE SET NULL, code varchar(5) DEFAULT 'c' REFERENCES parent (code) ON DELETE SET DEFAULT ON UPDATE SET NULL)
CREATE TABLE pairs (y int, x int, FOREIGN KEY (y, x) REFERENCES parent (b, a) MATCH FULL ON DELETE RESTRICT)
CREATE TABLE wrong (x text REFERENCES parent)
CREATE TABLE wrong (x int REFERENCES parent (a))
CREATE TABLE wrong (x int REFERENCES missing)
CREATE TABLE wrong (x int, y int, FOREIGN KEY (x, y) REFERENCES parent)
INSERT INTO parent VALUES (1, 'a', 1, 10), (2, 'b', 2, 20), (3, 'c', 3, 30), (4, 'd', 4, 40)
INSERT INTO kept VALUES (4), (4), (NULL)
INSERT INTO kept VALUES (5)
INSERT INTO follows VALUES (10, 1), (11, 1), (12, 2)
INSERT INTO follows VALUES (13, 5000000000)
INSERT INTO below VALUES (10, 'a'), (10, 'a'), (12, 'b')
INSERT INTO pairs VALUES (30, 3), (NULL, NULL)
INSERT INTO pairs VALUES (3, 30)
INSERT INTO pairs VALUES (30, NULL)
UPDATE parent SET id = id + 100, code = 'B' WHERE id = 2
SELECT * FROM follows
DELETE FROM parent WHERE id = 1
SELECT * FROM below
DELETE FROM parent WHERE id = 4
DELETE FROM parent WHERE id = 3
UPDATE parent SET a = 44 WHERE id = 4
UPDATE kept SET parent = 9
DROP TABLE parent
ALTER TABLE parent DROP CONSTRAINT parent_pkey
ALTER TABLE parent DROP COLUMN code
ALTER TABLE parent RENAME COLUMN code TO label
ALTER TABLE parent RENAME TO elder
INSERT INTO below VALUES (NULL, 'zz')
ALTER TABLE elder ALTER COLUMN id TYPE bigint
INSERT INTO kept VALUES (102), (3)
DELETE FROM elder WHERE id = 102
SELECT conname::text, pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid IN ('below'::regclass, 'pairs'::regclass, 'kept'::regclass)
TRUNCATE elder
TRUNCATE follows CASCADE
SELECT count(*) FROM below
DROP TABLE elder CASCADE
INSERT INTO kept VALUES (77)

-- A key on its own table, and keys that are added afterwards
CREATE TABLE tree (id int PRIMARY KEY, up int)
INSERT INTO tree VALUES (2, 1), (3, 2), (4, 3), (1, 1), (5, 9)
ALTER TABLE tree ADD CONSTRAINT rooted FOREIGN KEY (up) REFERENCES tree ON DELETE CASCADE
ALTER TABLE tree ADD CONSTRAINT rooted FOREIGN KEY (up) REFERENCES tree ON DELETE CASCADE NOT VALID
ALTER TABLE tree VALIDATE CONSTRAINT rooted
INSERT INTO tree VALUES (6, 7), (7, 6)
INSERT INTO tree VALUES (8, 9)
DELETE FROM tree WHERE id IN (2, 5, 6)
SELECT * FROM tree
ALTER TABLE tree VALIDATE CONSTRAINT rooted
INSERT INTO tree VALUES (1, 3) ON CONFLICT (id) DO UPDATE SET up = excluded.up

-- Deferral
CREATE TABLE hen (id int PRIMARY KEY, egg int)
CREATE TABLE egg (id int PRIMARY KEY, hen int CONSTRAINT laid REFERENCES hen DEFERRABLE)
ALTER TABLE hen ADD FOREIGN KEY (egg) REFERENCES egg DEFERRABLE INITIALLY DEFERRED
BEGIN
INSERT INTO hen VALUES (1, 1)
INSERT INTO egg VALUES (1, 1)
COMMIT
BEGIN
INSERT INTO hen VALUES (2, 2)
COMMIT
BEGIN
SET CONSTRAINTS laid DEFERRED
INSERT INTO egg VALUES (3, 3)
SAVEPOINT s
SET CONSTRAINTS ALL IMMEDIATE
ROLLBACK TO s
INSERT INTO hen VALUES (3, 3)
DELETE FROM egg WHERE id = 1
INSERT INTO egg VALUES (1, 3)
COMMIT
SELECT * FROM hen JOIN egg ON egg.id = hen.egg
DROP TABLE hen, egg

-- Unique indexes, checks and generated columns
CREATE TABLE mail (address text, is_live bool, size int, twice int GENERATED ALWAYS AS (size * 2) STORED CHECK (twice < 100), UNIQUE NULLS NOT DISTINCT (size))
CREATE UNIQUE INDEX ON mail (lower(address)) WHERE is_live
INSERT INTO mail VALUES ('A', true, 1), ('a', false, 2), ('b', true, NULL) RETURNING *
INSERT INTO mail VALUES ('a', true, 3)
INSERT INTO mail VALUES ('c', true, NULL)
INSERT INTO mail VALUES ('a', true, 3) ON CONFLICT (lower(address)) WHERE is_live DO UPDATE SET size = 7 RETURNING *
INSERT INTO mail VALUES ('d', true, 4, 8)
INSERT INTO mail VALUES ('d', true, 50)
UPDATE mail SET twice = 1
UPDATE mail SET size = size + 10, twice = DEFAULT RETURNING twice
ALTER TABLE mail ADD COLUMN letters int GENERATED ALWAYS AS (length(address)) STORED
ALTER TABLE mail ADD COLUMN bad timestamptz GENERATED ALWAYS AS (now()) STORED
ALTER TABLE mail ADD CONSTRAINT small CHECK (size < 5) NOT VALID
INSERT INTO mail VALUES ('e', true, 6)
ALTER TABLE mail RENAME size TO bulk
INSERT INTO mail VALUES ('eee', true, 4) RETURNING *
SELECT * FROM mail

-- Partitions
CREATE TABLE reading (day date, place text, n int, PRIMARY KEY (day, place)) PARTITION BY RANGE (day)
CREATE TABLE january PARTITION OF reading FOR VALUES FROM ('2024-01-01') TO ('2024-02-01')
CREATE TABLE february PARTITION OF reading FOR VALUES FROM ('2024-02-01') TO ('2024-03-01') PARTITION BY LIST (place)
CREATE TABLE north PARTITION OF february FOR VALUES IN ('n', 'ne')
CREATE TABLE elsewhere PARTITION OF february DEFAULT
CREATE TABLE overlapping PARTITION OF reading FOR VALUES FROM ('2024-01-31') TO (MAXVALUE)
CREATE VIEW by_place AS SELECT place, sum(n) FROM reading GROUP BY place
INSERT INTO reading VALUES ('2024-01-05', 'n', 1), ('2024-02-05', 'n', 2), ('2024-02-05', 's', 3)
INSERT INTO reading VALUES ('2025-01-01', 'n', 1)
INSERT INTO north VALUES ('2024-02-06', 's', 1)
INSERT INTO north VALUES ('2024-01-06', 'n', 1)
INSERT INTO north VALUES ('2024-02-05', 'n', 1)
INSERT INTO north VALUES ('2024-02-06', 'ne', 4)
UPDATE reading SET day = day + 30 WHERE day < '2024-02-01'
UPDATE north SET place = 's'
SELECT 'january', * FROM january UNION ALL SELECT 'north', * FROM north UNION ALL SELECT 'elsewhere', * FROM elsewhere
CREATE TABLE south PARTITION OF february FOR VALUES IN ('s')
CREATE TABLE march (day date NOT NULL, place text NOT NULL, n int)
INSERT INTO march VALUES ('2024-03-01', 's', 5)
ALTER TABLE reading ATTACH PARTITION march FOR VALUES FROM ('2024-03-02') TO ('2024-04-01')
ALTER TABLE reading ATTACH PARTITION march FOR VALUES FROM ('2024-03-01') TO ('2024-04-01')
ALTER TABLE reading ADD COLUMN note text DEFAULT 'none'
ALTER TABLE march ADD COLUMN own int
INSERT INTO reading VALUES ('2024-03-01', 's', 6) ON CONFLICT (day, place) DO UPDATE SET n = reading.n + excluded.n
SELECT * FROM march
ALTER TABLE february DETACH PARTITION north
SELECT * FROM by_place
SELECT * FROM north
TRUNCATE elsewhere
DROP TABLE march
SELECT * FROM reading
SELECT relname::text, pg_get_expr(relpartbound, oid) FROM pg_class WHERE relispartition AND relkind IN ('r', 'p')
CREATE TABLE spread (id int, name text) PARTITION BY HASH (id, name)
CREATE TABLE spread_0 PARTITION OF spread FOR VALUES WITH (MODULUS 2, REMAINDER 0)
CREATE TABLE spread_1 PARTITION OF spread FOR VALUES WITH (MODULUS 2, REMAINDER 1)
INSERT INTO spread SELECT n, 'name ' || n FROM generate_series(1, 20) n
SELECT id FROM spread_0
DROP TABLE spread
SELECT * FROM spread_1

-- Writes inside WITH
CREATE TABLE inbox (id serial PRIMARY KEY, word text)
CREATE TABLE outbox (id int REFERENCES inbox, word text)
WITH made AS (INSERT INTO inbox (word) VALUES ('a'), ('b'), ('c') RETURNING *) INSERT INTO outbox SELECT * FROM made WHERE id < 3 RETURNING word
WITH changed AS (UPDATE inbox SET word = upper(word) RETURNING word) SELECT word FROM inbox UNION ALL SELECT word FROM changed
WITH chosen AS (SELECT 1 AS id), gone AS (DELETE FROM inbox WHERE id IN (TABLE chosen) RETURNING id) DELETE FROM outbox WHERE id IN (TABLE gone)
WITH gone AS (DELETE FROM inbox) SELECT 1 AS one
WITH silent AS (DELETE FROM outbox) SELECT * FROM silent
SELECT * FROM (WITH gone AS (DELETE FROM outbox RETURNING id) TABLE gone) nested
CREATE VIEW writing AS WITH gone AS (DELETE FROM outbox RETURNING id) TABLE gone
SELECT * FROM inbox FULL JOIN outbox USING (id)

-- A check that reads the clock
CREATE TABLE births (day date CHECK (day <= current_date), noted timestamptz DEFAULT now() CHECK (noted = now()))
INSERT INTO births VALUES ('1901-01-01') RETURNING day
INSERT INTO births VALUES (current_date + 1)
ALTER TABLE births DROP noted, ADD CHECK (day > now() - interval '1 year')

-- A detached partition keeps what held for it
CREATE TABLE known (id int PRIMARY KEY)
CREATE TABLE whole (a int PRIMARY KEY CHECK (a < 5), known int REFERENCES known ON DELETE CASCADE) PARTITION BY RANGE (a)
CREATE TABLE piece (known int, a int NOT NULL CONSTRAINT whole_a_check CHECK (a < 5))
ALTER TABLE whole ATTACH PARTITION piece FOR VALUES FROM (0) TO (10)
CREATE TABLE other_piece PARTITION OF whole DEFAULT
SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conname = 'piece_pkey'
INSERT INTO known VALUES (1)
INSERT INTO whole VALUES (1, 1), (-1, 1)
ALTER TABLE whole DETACH PARTITION other_piece
INSERT INTO other_piece VALUES (-1, 1)
INSERT INTO other_piece VALUES (7, 1)
INSERT INTO other_piece VALUES (2, 9)
DELETE FROM ONLY known
SELECT * FROM other_piece
CREATE TABLE inbox_id_seq (x int)

-- A key has an index of its name
COMMENT ON INDEX known_pkey IS 'By number'
ALTER INDEX known_pkey RENAME TO by_number
SELECT conname::text FROM pg_constraint WHERE conrelid = 'known'::regclass

-- ON CONFLICT sees the keys of every level of a partitioned table
CREATE TABLE counts (day int PRIMARY KEY, n int NOT NULL, tag text) PARTITION BY RANGE (day)
CREATE TABLE early_counts (tag text UNIQUE, n int NOT NULL, day int NOT NULL)
ALTER TABLE counts ATTACH PARTITION early_counts FOR VALUES FROM (0) TO (10)
INSERT INTO counts VALUES (1, 1, 'a')
INSERT INTO early_counts VALUES ('b', 5, 1) ON CONFLICT (day) DO UPDATE SET n = early_counts.n + excluded.n RETURNING *
INSERT INTO early_counts VALUES ('c', 5, 1) ON CONFLICT DO NOTHING
INSERT INTO counts VALUES (2, 1, 'a'), (3, 1, 'd') ON CONFLICT DO NOTHING RETURNING day
SELECT * FROM counts
ALTER TABLE early_counts ALTER n DROP NOT NULL
