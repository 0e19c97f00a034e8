-- For Flink 2, from Tideline. Results are right once the job has caught up, but not at every moment
-- before. Arithmetic that overflows is an error in Tideline, and is not in Flink.

SET 'table.local-time-zone' = 'UTC';

-- source clicks: timeline system, volatility nonvolatile
-- CAUTION (its records' fields): Each must be named exactly as its column is, and spelled as the
-- target reads it.
-- CAUTION (column worth numeric): It may be rounded to 6 decimal places, and can have at most 38
-- digits.
CREATE TABLE `clicks` (
    `customer` INT,
    `page` STRING,
    `at` TIMESTAMP(6),
    `worth` DECIMAL(38, 6)
) WITH (
    'connector' = 'kafka',
    'topic' = 'clicks',
    'properties.bootstrap.servers' = 'broker:9092',
    'properties.security.protocol' = 'SASL_SSL',
    'properties.sasl.mechanism' = 'PLAIN',
    'properties.sasl.jaas.config' = 'org.apache.flink.kafka.shaded.org.apache.kafka.common.security.plain.PlainLoginModule required username="reader" password="<clicks sasl_password>";',
    'value.format' = 'json',
    'value.json.timestamp-format.standard' = 'ISO-8601',
    'properties.isolation.level' = 'read_committed',
    'scan.startup.mode' = 'earliest-offset'
);

-- source shop: timeline system, volatility unknown

-- source customers: timeline system, volatility unknown
-- CAUTION (its connector): Flink cannot read it as Tideline does, so this reads a file that
-- Tideline writes.
-- In Tideline: CREATE SINK customers_changes FROM customers INTO FILE 'changes/customers.json' FORMAT JSON ENVELOPE DEBEZIUM;
CREATE TABLE `customers` (
    `id` INT,
    `name` STRING
) WITH (
    'connector' = 'filesystem',
    'path' = 'changes/customers.json',
    'format' = 'debezium-json',
    'debezium-json.timestamp-format.standard' = 'ISO-8601'
);

-- source moves: timeline game, volatility volatile
-- CAUTION (its connector): Flink cannot read it as Tideline does, so this reads a file that
-- Tideline writes.
-- In Tideline: CREATE SINK moves_changes FROM moves INTO FILE 'changes/moves.json' FORMAT JSON ENVELOPE DEBEZIUM;
CREATE TABLE `moves` (
    `id` INT
) WITH (
    'connector' = 'filesystem',
    'path' = 'changes/moves.json',
    'format' = 'debezium-json',
    'debezium-json.timestamp-format.standard' = 'ISO-8601'
);

-- index moves_primary_idx: timeline game, volatility volatile
-- Not needed.

-- table pages: timeline system, volatility volatile
-- In Tideline: CREATE SINK pages_changes FROM pages INTO FILE 'changes/pages.json' FORMAT JSON ENVELOPE DEBEZIUM;
CREATE TABLE `pages` (
    `page` STRING NOT NULL,
    `section` STRING
) WITH (
    'connector' = 'filesystem',
    'path' = 'changes/pages.json',
    'format' = 'debezium-json',
    'debezium-json.timestamp-format.standard' = 'ISO-8601'
);

-- view visits: timeline system, volatility volatile
CREATE VIEW `visits` AS
SELECT `customers`.`name`, `pages`.`section`, `clicks`.`worth`
FROM `clicks`
JOIN `customers` ON `customers`.`id` = `clicks`.`customer`
JOIN `pages` ON `clicks`.`page` = `pages`.`page`
WHERE `clicks`.`page` NOT LIKE '{{%';

-- materialized view busiest: timeline system, volatility volatile
-- CAUTION (avg(numeric)): The result may be rounded to 6 decimal places.
CREATE VIEW `busiest` AS
SELECT
    `visits`.`name`,
    COUNT(*) AS `visits`,
    AVG(CAST(`visits`.`worth` AS DECIMAL(38, 6))) AS `worth`
FROM `visits`
GROUP BY `visits`.`name`
ORDER BY `visits` DESC NULLS FIRST, `name` NULLS LAST
LIMIT 3;
CREATE TABLE `busiest_result` (
    `name` STRING,
    `visits` BIGINT,
    `worth` DECIMAL(38, 6)
) WITH (
    'connector' = 'filesystem',
    'path' = 'results/busiest',
    'format' = 'debezium-json',
    'debezium-json.timestamp-format.standard' = 'ISO-8601',
    'sink.rolling-policy.rollover-interval' = '10 s',
    'sink.rolling-policy.check-interval' = '5 s'
);

-- index busiest_name_idx: timeline system, volatility volatile
-- Not needed.

-- materialized view recent: timeline system, volatility nonvolatile
-- LEFT OUT (mz_now()): No equivalent in Flink is known to give the same answer.

-- view recent_count: timeline system, volatility nonvolatile
-- LEFT OUT (recent): It depends on this, which is left out.

-- view reachable: timeline game, volatility volatile
-- LEFT OUT (WITH RECURSIVE): No equivalent in Flink is known to give the same answer.

-- view numbered: timeline system, volatility volatile
CREATE VIEW `numbered` AS
SELECT `windowed`.`page`, `windowed`.`rank`
FROM (
    WITH `window_rows` AS (
        SELECT
            CASE WHEN `numbered`.`number_1` > 0 THEN `numbered`.`column_1` END AS `column_1`,
            CASE WHEN `numbered`.`number_1` > 0 THEN `numbered`.`column_2` END AS `column_2`,
            `numbered`.`number_1`
        FROM (
            SELECT
                `unnumbered`.`column_1`,
                `unnumbered`.`column_2`,
                ROW_NUMBER() OVER (PARTITION BY `unnumbered`.`column_2` ORDER BY `unnumbered`.`column_1` NULLS LAST) AS `number_1`
            FROM (
                SELECT `pages`.`page` AS `column_1`, `pages`.`section` AS `column_2`
                FROM `pages`
            ) AS `unnumbered`
        ) AS `numbered`
        WHERE `numbered`.`number_1` <= 2147483647
    )
    SELECT `window_rows`.`column_1` AS `page`, `subquery`.`min` AS `rank`
    FROM `window_rows`
    LEFT JOIN (
        SELECT `totals`.`total_1` AS `min`, `outer_rows`.`outer_key_1`, `outer_rows`.`outer_key_2`
        FROM (
            SELECT DISTINCT `window_rows_2`.`column_2` AS `outer_key_1`, `window_rows_2`.`column_1` AS `outer_key_2`
            FROM `window_rows` AS `window_rows_2`
        ) AS `outer_rows`
        LEFT JOIN (
            SELECT
                MIN(`other`.`number_1`) AS `total_1`,
                `outer_rows_2`.`outer_key_1`,
                `outer_rows_2`.`outer_key_2`
            FROM (
                SELECT DISTINCT `window_rows_2`.`column_2` AS `outer_key_1`, `window_rows_2`.`column_1` AS `outer_key_2`
                FROM `window_rows` AS `window_rows_2`
            ) AS `outer_rows_2`, `window_rows` AS `other`
            WHERE `other`.`column_2` IS NOT DISTINCT FROM `outer_rows_2`.`outer_key_1`
              AND `other`.`column_1` IS NOT DISTINCT FROM `outer_rows_2`.`outer_key_2`
            GROUP BY `outer_rows_2`.`outer_key_1`, `outer_rows_2`.`outer_key_2`
        ) AS `totals` ON `totals`.`outer_key_1` IS NOT DISTINCT FROM `outer_rows`.`outer_key_1` AND `totals`.`outer_key_2` IS NOT DISTINCT FROM `outer_rows`.`outer_key_2`
    ) AS `subquery` ON `subquery`.`outer_key_1` IS NOT DISTINCT FROM `window_rows`.`column_2` AND `subquery`.`outer_key_2` IS NOT DISTINCT FROM `window_rows`.`column_1`
) AS `windowed`;
CREATE TABLE `numbered_result` (
    `page` STRING,
    `rank` BIGINT
) WITH (
    'connector' = 'filesystem',
    'path' = 'results/numbered',
    'format' = 'debezium-json',
    'debezium-json.timestamp-format.standard' = 'ISO-8601'
);

-- view hashed: timeline system, volatility volatile
CREATE VIEW `hashed` AS
SELECT MD5(`pages`.`page`) AS `md5`
FROM `pages`;
CREATE TABLE `hashed_result` (
    `md5` STRING
) WITH (
    'connector' = 'filesystem',
    'path' = 'results/hashed',
    'format' = 'debezium-json',
    'debezium-json.timestamp-format.standard' = 'ISO-8601'
);

-- sink busiest_out: timeline system, volatility volatile
-- CAUTION (its messages): They are in the target's own layout, and start again from a snapshot.
CREATE TABLE `busiest_out` (
    `name` STRING,
    `visits` BIGINT,
    `worth` DECIMAL(38, 6),
    PRIMARY KEY (`name`) NOT ENFORCED
) WITH (
    'connector' = 'upsert-kafka',
    'topic' = 'busiest',
    'properties.bootstrap.servers' = 'broker:9092',
    'key.format' = 'json',
    'key.json.timestamp-format.standard' = 'ISO-8601',
    'value.format' = 'json',
    'value.json.timestamp-format.standard' = 'ISO-8601'
);

-- This job ends. If it restarted, it could write a row twice.
SET 'restart-strategy.type' = 'disable';
EXECUTE STATEMENT SET BEGIN
    INSERT INTO `numbered_result` SELECT `page`, CAST(`rank` AS BIGINT) FROM `numbered`;
    INSERT INTO `hashed_result` SELECT `md5` FROM `hashed`;
END;

-- This job publishes its files and Kafka transactions at checkpoints.
SET 'execution.checkpointing.interval' = '10 s';
SET 'restart-strategy.type' = 'exponential-delay';
EXECUTE STATEMENT SET BEGIN
    INSERT INTO `busiest_result` SELECT `name`, CAST(`visits` AS BIGINT), CAST(`worth` AS DECIMAL(38, 6)) FROM `busiest`;
    INSERT INTO `busiest_out` SELECT `name`, CAST(`visits` AS BIGINT), CAST(`worth` AS DECIMAL(38, 6)) FROM `busiest`;
END;
