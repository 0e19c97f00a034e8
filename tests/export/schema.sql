-- All that a schema can have beyond plain tables and views. Much of it names what was made after it.
CREATE SCHEMA app;
COMMENT ON SCHEMA app IS 'The club';
SET search_path = app, public;

CREATE TABLE teams (id int GENERATED ALWAYS AS IDENTITY (START WITH 10) PRIMARY KEY, captain int);
CREATE TABLE people (
    id int PRIMARY KEY,
    team int REFERENCES teams ON DELETE CASCADE,
    name text COLLATE "en-x-icu",
    shouted text GENERATED ALWAYS AS (upper(name)) STORED
);
ALTER TABLE teams ADD CONSTRAINT led FOREIGN KEY (captain) REFERENCES people DEFERRABLE INITIALLY DEFERRED;

CREATE TYPE mood AS ENUM ('sad', 'glad');
ALTER TYPE mood ADD VALUE 'calm' BEFORE 'glad';
CREATE TYPE pair AS (felt app.mood, n int);
CREATE DOMAIN positive AS int DEFAULT 1 CHECK (VALUE > 0);
CREATE SEQUENCE numbers AS int INCREMENT BY 5 START WITH 100 OWNED BY people.id;
ALTER TABLE people ADD felt mood DEFAULT 'calm', ADD age positive, ALTER id SET DEFAULT nextval('numbers');
CREATE UNIQUE INDEX one_glad ON people (team) WHERE felt = 'glad';

CREATE FUNCTION twice(n positive) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT n * 2';
CREATE FUNCTION members(of_team int DEFAULT 10) RETURNS SETOF people LANGUAGE sql STABLE
    AS 'SELECT * FROM people WHERE team = of_team';
CREATE FUNCTION add_twice(total int, n int) RETURNS int LANGUAGE sql IMMUTABLE RETURN total + twice(n);
CREATE AGGREGATE doubled_sum(int) (SFUNC = add_twice, STYPE = int, INITCOND = '0');

SET timezone = 'Asia/Tokyo';
CREATE TABLE public.early (at timestamptz NOT NULL, person int CONSTRAINT visits_person_check CHECK (person <> 110));
CREATE TABLE visits (at timestamptz NOT NULL, person int CHECK (person <> 110)) PARTITION BY RANGE (at);
ALTER TABLE visits ATTACH PARTITION public.early FOR VALUES FROM (MINVALUE) TO ('2024-01-01');
CREATE TABLE later PARTITION OF visits DEFAULT;
ALTER TABLE visits ADD FOREIGN KEY (person) REFERENCES people ON DELETE SET NULL;
CREATE VIEW recent AS SELECT person FROM visits WHERE at >= '2024-01-01';
RESET timezone;

CREATE VIEW first_names AS SELECT name FROM people ORDER BY name LIMIT 2;
CREATE VIEW first_bytes AS SELECT name FROM people ORDER BY name COLLATE "C" LIMIT 2;
CREATE VIEW public.totals AS
    SELECT felt, doubled_sum(age), max(twice(n => age)), min(age::positive) FROM people WHERE felt > 'sad' GROUP BY felt;
CREATE VIEW tenth AS SELECT members.shouted FROM members();

COMMENT ON TABLE people IS 'Who''s who';
COMMENT ON COLUMN people.age IS 'In years';
COMMENT ON CONSTRAINT led ON teams IS 'A cycle';
COMMENT ON FUNCTION twice(positive) IS 'Doubles';
COMMENT ON AGGREGATE doubled_sum(int) IS 'Adds doubles';
COMMENT ON TYPE mood IS 'How it went';
CREATE TEMPORARY TABLE scratch (n int);
RESET search_path;
