-- Nexmark's events, by their number `n`, at 10,000 to the second. Of each 50 one is a person, three are auctions
-- and the rest are bids. Half of all bids and auctions go to a few hot keys.
SELECT least((place + 2) / 3, 2) AS kind, timestamp '2026-01-01' + n / 10 * INTERVAL '1 ms' AS moment,
  CASE WHEN place <= 3 THEN n END AS id,
  CASE WHEN place = 0 THEN 'person ' || n END AS name,
  CASE WHEN place = 0 THEN CASE luck % 6 WHEN 0 THEN 'OR' WHEN 1 THEN 'ID' WHEN 2 THEN 'CA' ELSE 'WA' END END AS state,
  CASE WHEN place BETWEEN 1 AND 3 THEN 10 + luck % 5 END AS category,
  CASE WHEN place BETWEEN 1 AND 3 THEN timestamp '2026-01-01' + (n + 500 + luck % 3001) / 10 * INTERVAL '1 ms' END AS expires,
  CASE WHEN place BETWEEN 1 AND 3 THEN CASE luck % 2 WHEN 0 THEN n - n % 5000 ELSE n - place - 50 * (luck % 997) END END AS seller,
  CASE WHEN place > 3 THEN CASE luck % 2 WHEN 0 THEN n - n % 1500 + 1 ELSE n - place - 50 * (luck % 31) + 1 + luck % 3 END END AS auction,
  CASE WHEN place > 3 THEN n - place - 50 * (luck % 991) END AS bidder,
  CASE WHEN place > 3 THEN 100 + luck % 99991 END AS price
FROM (SELECT n, n % 50 AS place, n * 48271 % 1000003 * n % 999983 AS luck FROM numbers) drawn

CREATE VIEW person AS SELECT id, name, state, moment FROM event WHERE kind = 0;
CREATE VIEW auction AS SELECT id, category, expires, seller, moment FROM event WHERE kind = 1;
CREATE VIEW bid AS SELECT auction, bidder, price, moment FROM event WHERE kind = 2

-- Query 1
SELECT auction, bidder, 0.908 * price AS euros, moment FROM bid

-- Query 2
SELECT auction, price FROM bid WHERE MOD(auction, 123) = 0

-- Query 3
SELECT p.name, p.state, a.id FROM auction a JOIN person p ON p.id = a.seller
WHERE a.category = 10 AND p.state IN ('OR', 'ID', 'CA')

-- Query 4
SELECT category, avg(1.0 * paid) AS mean FROM (
  SELECT a.category, max(b.price) AS paid FROM auction a JOIN bid b ON b.auction = a.id
  WHERE b.moment BETWEEN a.moment AND a.expires GROUP BY a.id, a.category) closed
GROUP BY category

-- Query 5
WITH counted AS (
  SELECT auction, window_start, window_end, count(*) AS bids
  FROM HOP(bid, moment, INTERVAL '2' SECOND, INTERVAL '10' SECOND) GROUP BY auction, window_start, window_end)
SELECT c.auction, c.window_end AS closes, c.bids FROM counted c
JOIN (SELECT window_start, window_end, max(bids) AS most FROM counted GROUP BY window_start, window_end) m
ON m.window_start = c.window_start AND m.window_end = c.window_end AND m.most = c.bids
EMIT ON WINDOW CLOSE

-- Query 6
SELECT seller, id, avg(1.0 * paid) OVER (PARTITION BY seller ORDER BY expires, id ROWS BETWEEN 9 PRECEDING AND CURRENT ROW) AS mean FROM (
  SELECT a.id, a.seller, a.expires, max(b.price) AS paid FROM auction a JOIN bid b ON b.auction = a.id
  WHERE b.moment BETWEEN a.moment AND a.expires GROUP BY a.id, a.seller, a.expires) closed

-- Query 7
WITH windowed AS (
  SELECT auction, bidder, price, window_start, window_end FROM TUMBLE(bid, moment, INTERVAL '10' SECOND))
SELECT b.auction, b.bidder, b.price, b.window_end AS closes FROM windowed b
JOIN (SELECT window_start, window_end, max(price) AS best FROM windowed GROUP BY window_start, window_end) m
ON m.window_start = b.window_start AND m.window_end = b.window_end AND m.best = b.price
EMIT ON WINDOW CLOSE

-- Query 8
SELECT p.id, p.name, p.window_end AS closes
FROM (SELECT id, name, window_start, window_end FROM TUMBLE(person, moment, INTERVAL '10' SECOND)
      GROUP BY id, name, window_start, window_end) p
JOIN (SELECT seller, window_start, window_end FROM TUMBLE(auction, moment, INTERVAL '10' SECOND)
      GROUP BY seller, window_start, window_end) a
ON a.seller = p.id AND a.window_start = p.window_start AND a.window_end = p.window_end
EMIT ON WINDOW CLOSE

-- Query 9
SELECT id, seller, bidder, price FROM (
  SELECT a.id, a.seller, b.bidder, b.price, row_number() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.bidder) AS place
  FROM auction a JOIN bid b ON b.auction = a.id WHERE b.moment BETWEEN a.moment AND a.expires) ranked
WHERE place <= 1

-- Query 11
SELECT bidder, count(*) AS bids, window_start, window_end FROM SESSION(bid, moment, INTERVAL '10' SECOND, bidder)
GROUP BY bidder, window_start, window_end
EMIT ON WINDOW CLOSE
