-- Small enough to work every answer out by hand. Times are UTC; the tests' present is Wed 18 March 2026.
CREATE TABLE customers (
    id integer PRIMARY KEY, name text NOT NULL, country text NOT NULL, password_hash text,
    created_at timestamp NOT NULL, deleted_at timestamp
);
CREATE TABLE products (
    id integer PRIMARY KEY, name text NOT NULL, category text NOT NULL, price_cents integer NOT NULL,
    view_count integer NOT NULL, created_at timestamp NOT NULL
);
CREATE TABLE orders (
    id integer PRIMARY KEY, customer_id integer REFERENCES customers (id), status text NOT NULL,
    channel text NOT NULL, total_cents integer NOT NULL, packing_minutes integer NOT NULL,
    created_at timestamp NOT NULL, shipped_at timestamp
);
CREATE TABLE order_items (
    id integer PRIMARY KEY, order_id integer NOT NULL REFERENCES orders (id),
    product_id integer NOT NULL REFERENCES products (id), quantity integer NOT NULL
);
CREATE TABLE reviews (
    id integer PRIMARY KEY, product_id integer NOT NULL REFERENCES products (id), rating integer NOT NULL,
    created_at timestamp NOT NULL
);

INSERT INTO customers VALUES
    (1, 'Ada Quill', 'DE', 'x', '2026-01-05 10:00:00', NULL),
    (2, 'Ben O''Hara', 'DE', 'x', '2026-02-10 10:00:00', NULL),
    (3, 'Cleo Marsh', 'FR', 'x', '2026-03-17 10:00:00', NULL),
    (4, 'Dov Gone', 'FR', 'x', '2026-03-17 11:00:00', '2026-03-18 08:00:00');
INSERT INTO products VALUES
    (1, 'Oak Tray', 'kitchen', 2000, 30, '2025-12-01 09:00:00'),
    (2, 'Tin Mug', 'kitchen', 500, 50, '2025-12-02 09:00:00'),
    (3, 'Hand Trowel', 'garden', 1250, 20, '2026-03-10 09:00:00');
INSERT INTO orders VALUES
    (1, 1, 'shipped', 'web', 2500, 30, '2026-02-20 12:00:00', '2026-03-10 12:00:00'),
    (2, 1, 'shipped', 'phone', 1000, 60, '2026-03-09 12:00:00', '2026-03-17 12:00:00'),
    (3, 2, 'cancelled', 'web', 9900, 0, '2026-03-10 12:00:00', NULL),
    (4, 1, 'paid', 'web', 500, 30, '2026-03-15 22:59:59', NULL),
    (5, NULL, 'paid', 'phone', 2000, 15, '2026-03-17 12:00:00', NULL),
    (6, 2, 'paid', 'web', 1050, 45, '2026-03-17 23:30:00', NULL);  -- the 18th in Berlin
INSERT INTO order_items VALUES
    (1, 1, 1, 1), (2, 1, 2, 1), (3, 2, 2, 2), (4, 3, 1, 5), (5, 4, 2, 1), (6, 5, 1, 1), (7, 6, 2, 2);
INSERT INTO reviews VALUES
    (1, 1, 5, '2026-03-01 09:00:00'), (2, 2, 2, '2026-03-02 09:00:00'), (3, 2, 4, '2026-03-17 09:00:00');
