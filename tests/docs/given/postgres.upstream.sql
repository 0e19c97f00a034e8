CREATE TABLE orders (id int PRIMARY KEY, customer int, amount numeric);
INSERT INTO orders VALUES (1, 7, 2.50), (2, 7, 4.00);
