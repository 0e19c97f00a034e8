CREATE TABLE orders (id int, customer int, amount numeric);
INSERT INTO orders VALUES (1, 7, 2.50), (2, 7, 4.00);
