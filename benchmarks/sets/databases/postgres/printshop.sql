-- A print shop, as Laravel makes the tables. Load into an empty database.
BEGIN;
SET LOCAL timezone = 'UTC';
-- Seed helpers, dropped at the end. rnd: a fixed number in [0,1) for row i and salt k.
-- age_of: the age in days of row i of n. past: NULL for a time still to come.
CREATE FUNCTION rnd(i bigint, k int) RETURNS float8 LANGUAGE sql RETURN ('x'||left(md5(i::text||'/printshop/'||k::text),7))::bit(28)::int/268435456.0::float8;
CREATE FUNCTION nth(l text, i bigint) RETURNS text LANGUAGE sql RETURN split_part(l,',',(1+(i-1)%cardinality(string_to_array(l,',')))::int);
CREATE FUNCTION skew(i bigint, k int, n int, p float8) RETURNS int LANGUAGE sql RETURN 1+floor(rnd(i,k)^p*n);
CREATE FUNCTION pick(i bigint, k int, l text) RETURNS text LANGUAGE sql RETURN nth(l,skew(i,k,100000,1));
CREATE FUNCTION age_of(i int, n int, span int) RETURNS float8 LANGUAGE sql RETURN span*(.35*(n-i+rnd(i,n))/n+.65*((n-i)::float8/n)^2.5);
CREATE FUNCTION ago(d float8) RETURNS timestamptz LANGUAGE sql RETURN now()-d*interval '24h';
CREATE FUNCTION past(d float8) RETURNS timestamptz LANGUAGE sql RETURN CASE WHEN d>=0 THEN ago(d) END;
CREATE FUNCTION given(i int) RETURNS text LANGUAGE sql RETURN nth('Anouk,Basil,Cleo,Dario,Edda,Fenn,Gita,Hollis,Ines,Joss,Kavi,Lorna,Mattis,Nuala,Osric,Priya,Quill,Runa,Soren,Tamsin,Ulla,Viggo,Wren,Yara,Zeno',i);
CREATE FUNCTION surname(i int) RETURNS text LANGUAGE sql RETURN nth('Ashgrove,Birchall,Corvane,Dunmere,Elderby,Farrowe,Glenholt,Harkwell,Ivesdale,Jorvik,Kestrow,Larkmoor,Marlbeck,Northam,Okandu,Pellwick,Quenby,Rookhart,Stavely,Tarnow,Umbrell,Voskett,Wexcombe,Yarwick,Zellmar,Aldwyck,Brackwell,Cindrey,Dovecott',i);
CREATE FUNCTION person(i int) RETURNS text LANGUAGE sql RETURN given(i)||' '||surname(i);
CREATE FUNCTION mail(i int) RETURNS text LANGUAGE sql RETURN lower(given(i)||'.'||surname(i))||'@example.com';

CREATE TABLE users (id bigserial PRIMARY KEY, name varchar(255) NOT NULL, email varchar(255) NOT NULL UNIQUE, password varchar(255) NOT NULL, remember_token varchar(100), created_at timestamp(0), updated_at timestamp(0));
CREATE TABLE customers (id bigserial PRIMARY KEY, name varchar(255) NOT NULL, email varchar(255) NOT NULL, type varchar(255) NOT NULL, city varchar(255), deleted_at timestamp(0), created_at timestamp(0), updated_at timestamp(0));
CREATE TABLE products (id bigserial PRIMARY KEY, name varchar(255) NOT NULL, category varchar(255) NOT NULL, unit_price numeric(8,2) NOT NULL, is_active boolean NOT NULL DEFAULT true, created_at timestamp(0), updated_at timestamp(0));
CREATE TABLE orders (id bigserial PRIMARY KEY, number varchar(255) NOT NULL UNIQUE, customer_id bigint NOT NULL REFERENCES customers, user_id bigint REFERENCES users, status varchar(255) NOT NULL CHECK (status IN ('proofing','printing','ready','delivered','cancelled')), channel varchar(255) NOT NULL, is_rush boolean NOT NULL DEFAULT false, total numeric(10,2) NOT NULL, due_date date NOT NULL, delivered_at timestamp(0), deleted_at timestamp(0), created_at timestamp(0), updated_at timestamp(0));
CREATE TABLE order_items (id bigserial PRIMARY KEY, order_id bigint NOT NULL REFERENCES orders, product_id bigint NOT NULL REFERENCES products, quantity int NOT NULL, unit_price numeric(8,2) NOT NULL, paper varchar(255) NOT NULL, created_at timestamp(0), updated_at timestamp(0));
CREATE TABLE finishes (id bigserial PRIMARY KEY, name varchar(255) NOT NULL, created_at timestamp(0), updated_at timestamp(0));
CREATE TABLE finish_order_item (finish_id bigint NOT NULL REFERENCES finishes, order_item_id bigint NOT NULL REFERENCES order_items, PRIMARY KEY (finish_id, order_item_id));
CREATE TABLE proofs (id bigserial PRIMARY KEY, order_id bigint NOT NULL REFERENCES orders, version int NOT NULL, approved_at timestamp(0), rejected_at timestamp(0), created_at timestamp(0), updated_at timestamp(0));
CREATE TABLE payments (id bigserial PRIMARY KEY, order_id bigint NOT NULL REFERENCES orders, method varchar(255) NOT NULL, amount numeric(10,2) NOT NULL, refunded_at timestamp(0), created_at timestamp(0), updated_at timestamp(0));
COMMENT ON COLUMN orders.user_id IS 'Staff member handling the order';

INSERT INTO users SELECT i, person(i), mail(i), '$2y$12$'||md5('pw'||i), NULL, ago(800), ago(30) FROM generate_series(1,6) i;
INSERT INTO customers SELECT i, CASE WHEN i%4=0 THEN person(i) ELSE surname(i)||' '||nth('Bakery,Dental,Realty,Brewing,Academy,Theatre,Motors,Florist,Law,Fitness,Books,Cafe,Trust',i) END, mail(i), CASE WHEN i%4=0 THEN 'individual' WHEN i%13 IN (0,5,6) THEN 'nonprofit' ELSE 'business' END, nth('Eastwick,Port Allen,Redfield,Stonebridge,Lakemont',skew(i,1,5,1.8)), CASE WHEN i%39=0 THEN ago(a/9) END, ago(a), ago(a) FROM (SELECT i, age_of(i,360,640) a, rnd(i,360+1) u FROM generate_series(1,360) i OFFSET 0) x;
INSERT INTO products SELECT i, nth('Business Cards,Flyers,Postcards,Posters,Brochures,Stickers,Vinyl Banners,Booklets,Letterhead,Yard Signs,Menus,Calendars',i), nth('stationery,marketing,marketing,signage,marketing,marketing,signage,publications,stationery,signage,publications,publications',i), nth('0.14,0.22,0.35,7.5,0.85,0.4,64,3.9,0.19,13,2.4,8.75',i)::numeric, i<>11, ago(800), ago(60) FROM generate_series(1,12) i;
INSERT INTO orders SELECT i, 'PS-'||(1000+i), skew(i,2,greatest(1,350*i/1700),2.2), CASE WHEN i%15>0 THEN skew(i,3,6,1.6) END, CASE WHEN u<.06 THEN 'cancelled' WHEN a>d THEN 'delivered' WHEN a>d*.7 THEN 'ready' WHEN a>d*.35 THEN 'printing' ELSE 'proofing' END, pick(i,4,'web,web,web,walk_in,email,email,phone'), u>.85, 0, current_date-floor(a)::int+CASE WHEN u>.85 THEN 3 ELSE 10 END, CASE WHEN u>=.06 THEN past(a-d) END, CASE WHEN i%67=0 THEN ago(a/2) END, ago(a), ago(greatest(0,a-d)) FROM (SELECT *, CASE WHEN u>.85 THEN 1+rnd(i,5)*3 ELSE 4+rnd(i,5)^3*18 END d FROM (SELECT i, age_of(i,1700,560) a, rnd(i,1700+1) u FROM generate_series(1,1700) i OFFSET 0) x) y;
INSERT INTO order_items SELECT i, o.id, p.id, skew(i,6,12,2)*CASE WHEN unit_price<1 THEN 250 WHEN unit_price<10 THEN 10 ELSE 1 END, unit_price, pick(i,7,'matte,matte,matte,gloss,gloss,recycled,linen'), o.created_at, o.created_at FROM (SELECT i, CASE WHEN i<=1700 THEN i ELSE skew(i,8,1700,1) END k, skew(i,9,11,1.8) j FROM generate_series(1,2700) i) x JOIN orders o ON o.id=k JOIN products p ON p.id=j;
UPDATE orders o SET total=t FROM (SELECT order_id, sum(quantity*unit_price) t FROM order_items GROUP BY 1) x WHERE order_id=o.id;
INSERT INTO finishes SELECT i, nth('Lamination,Rounded corners,Spot UV,Foil,Embossing',i), ago(800), ago(800) FROM generate_series(1,5) i;
INSERT INTO finish_order_item SELECT k, i FROM generate_series(1,2700) i, generate_series(1,5) k WHERE rnd(i,20+k)<.22/k;
INSERT INTO proofs SELECT row_number() OVER (ORDER BY id, k), id, k, CASE WHEN k=n AND status NOT IN ('proofing','cancelled') THEN created_at+k*g END, CASE WHEN k<n THEN created_at+k*g END, created_at+(k-.7)*g, created_at+k*g FROM (SELECT *, skew(id,10,4,4) n, (updated_at-created_at)/12 g FROM orders WHERE id%5>0) o, generate_series(1,n) k;
INSERT INTO payments SELECT row_number() OVER (ORDER BY id), id, pick(id,11,'card,card,card,bank_transfer,bank_transfer,cash,check'), CASE WHEN status='delivered' AND id%43>0 THEN total ELSE total/2 END, CASE WHEN status='cancelled' THEN updated_at END, created_at+(updated_at-created_at)/3, updated_at FROM orders WHERE rnd(id,12)>.04 AND status<>'proofing';
-- Move the id sequences past the seeded rows.
DO $$ DECLARE t text; BEGIN
FOR t IN SELECT quote_ident(table_name) FROM information_schema.columns WHERE table_schema='public' AND column_name='id' AND (column_default LIKE 'nextval%' OR is_identity='YES') LOOP
EXECUTE format('SELECT setval(pg_get_serial_sequence(%L,''id''), max(id)) FROM %s',t,t);
END LOOP; END $$;
DROP FUNCTION mail, person, surname, given, past, ago, age_of, pick, skew, nth, rnd;
ANALYZE;
COMMIT;
