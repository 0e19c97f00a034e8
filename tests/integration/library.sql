-- A schema with something of every kind that a dump can bring.
CREATE SCHEMA lending;
COMMENT ON SCHEMA lending IS 'Who has what';
CREATE TYPE genre AS ENUM ('poetry', 'fiction', 'history');
CREATE DOMAIN lending.year AS integer DEFAULT 2000 CONSTRAINT after_print CHECK (VALUE > 1450);
CREATE SEQUENCE lending.card_numbers START WITH 100 INCREMENT BY 10;
CREATE FUNCTION fine(days integer, rate numeric DEFAULT 0.25) RETURNS numeric LANGUAGE sql IMMUTABLE
    AS 'SELECT greatest(days, 0) * rate';
CREATE FUNCTION joined(so_far text, next text) RETURNS text LANGUAGE sql IMMUTABLE STRICT
    AS $$ SELECT so_far || '; ' || next $$;
CREATE AGGREGATE listed(text) (SFUNC = joined, STYPE = text);

CREATE TABLE authors (id serial PRIMARY KEY, name varchar(40) COLLATE "C" NOT NULL UNIQUE, mentor integer REFERENCES authors);
CREATE TABLE books (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    author integer NOT NULL REFERENCES authors ON DELETE CASCADE,
    title text NOT NULL CONSTRAINT has_title CHECK (title <> ''),
    genre genre DEFAULT 'fiction'::genre,
    printed lending.year,
    pages integer,
    leaves integer GENERATED ALWAYS AS (pages / 2) STORED,
    tags text[],
    shelf point);
COMMENT ON TABLE books IS 'One row for each title';
COMMENT ON COLUMN books.pages IS 'Without the cover';
CREATE INDEX by_author ON books (author);
CREATE UNIQUE INDEX one_title ON books (lower(title)) WHERE pages > 0;
CREATE TABLE lending.loans (
    card integer DEFAULT nextval('lending.card_numbers'),
    book bigint,
    due date,
    PRIMARY KEY (card, due)) PARTITION BY RANGE (due);
CREATE TABLE lending.old_loans PARTITION OF lending.loans FOR VALUES FROM (MINVALUE) TO ('2024-01-01');
CREATE TABLE lending.new_loans PARTITION OF lending.loans DEFAULT;
ALTER TABLE lending.loans ADD CONSTRAINT lent FOREIGN KEY (book) REFERENCES books DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE lending.loans ADD CONSTRAINT has_card CHECK (card > 0);
CREATE VIEW works (author, titles) AS
    SELECT name, listed(title ORDER BY title) FROM authors JOIN books ON author = authors.id GROUP BY name;
CREATE MATERIALIZED VIEW lending.fines AS SELECT card, fine('2024-02-01' - due) AS owed FROM lending.loans;

INSERT INTO authors (name, mentor) VALUES ('first', NULL), ('second', 1);
INSERT INTO books (author, title, genre, printed, pages, tags, shelf) VALUES
    (1, 'Tab	and \ slash', 'poetry', 1900, 10, '{a,"b c"}', '(1,2)'),
    (1, 'Plain', DEFAULT, DEFAULT, NULL, NULL, NULL),
    (2, 'Über', 'history', 1999, 301, '{}', NULL);
INSERT INTO lending.loans (book, due) VALUES (1, '2023-12-30'), (3, '2024-03-01');
REFRESH MATERIALIZED VIEW lending.fines;
