-- Vegetable box subscriptions, as Ecto makes the tables. Load into an empty database.
BEGIN;
SET LOCAL timezone = 'UTC';
SELECT setseed(0.71);
-- Seed helpers, dropped at the end. days_old: the age of row i of n, denser near now.
-- earlier: one of the m parent rows that existed by then. past: NULL for a time still to come.
CREATE FUNCTION nth(l text, i int) RETURNS text LANGUAGE sql RETURN split_part(l,',',1+i%cardinality(string_to_array(l,',')));
CREATE FUNCTION pick(l text) RETURNS text LANGUAGE sql RETURN nth(l,floor(random()*100000)::int);
CREATE FUNCTION skew(n int, p float8) RETURNS int LANGUAGE sql RETURN 1+floor(random()^p*n);
CREATE FUNCTION days_old(i int, n int, span int) RETURNS float8 LANGUAGE sql RETURN span*(.25*(n-i+random())/n+.75*((n-i)::float8/n)^3);
CREATE FUNCTION earlier(i int, n int, m int, p float8) RETURNS int LANGUAGE sql RETURN skew(greatest(1,m*i/n-1),p);
CREATE FUNCTION ago(d float8) RETURNS timestamptz LANGUAGE sql RETURN now()-d*interval '24h';
CREATE FUNCTION past(d float8) RETURNS timestamptz LANGUAGE sql RETURN CASE WHEN d>=0 THEN ago(d) END;
CREATE FUNCTION person(i int) RETURNS text LANGUAGE sql RETURN nth('Alma,Bruno,Carys,Dmitri,Esme,Farid,Greta,Hamish,Imani,Jonas,Keiko,Luca,Maeve,Nikhil,Orla,Pavel,Rhea,Stefan,Talia,Umar,Vera,Wes,Ximena,Yusuf,Zoe,Arlo,Bea,Colm,Dara,Emil',i)||' '||nth('Abbott,Brennan,Castell,Doyle,Eriksen,Fontaine,Garrick,Haddad,Ibarra,Jessop,Kowal,Lund,Mensah,Nakano,Oduya,Petrov,Quayle,Rossi,Sandhu,Thorne,Ulrich,Varga,Whitlock,Xu,Young,Zeller,Acker,Boone,Crane,Dacosta',i+i/30);
CREATE FUNCTION mail(i int) RETURNS text LANGUAGE sql RETURN replace(lower(person(i)),' ','.')||'@example.com';

CREATE TABLE schema_migrations (version bigint PRIMARY KEY, inserted_at timestamp(0));
CREATE TABLE drivers (id bigserial PRIMARY KEY, name varchar(255) NOT NULL, phone varchar(255) NOT NULL, inserted_at timestamp(0) NOT NULL, updated_at timestamp(0) NOT NULL);
CREATE TABLE routes (id bigserial PRIMARY KEY, name varchar(255) NOT NULL, driver_id bigint NOT NULL REFERENCES drivers, backup_driver_id bigint REFERENCES drivers, inserted_at timestamp(0) NOT NULL, updated_at timestamp(0) NOT NULL);
CREATE TABLE boxes (id bigserial PRIMARY KEY, name varchar(255) NOT NULL, price_cents int NOT NULL, weight_grams int NOT NULL, inserted_at timestamp(0) NOT NULL, updated_at timestamp(0) NOT NULL);
CREATE TABLE customers (id bigserial PRIMARY KEY, route_id bigint NOT NULL REFERENCES routes, name varchar(255) NOT NULL, email varchar(255) NOT NULL UNIQUE, hashed_password varchar(255) NOT NULL, signup_source varchar(255) NOT NULL, dislikes varchar(255)[] NOT NULL DEFAULT '{}', deleted_at timestamp(0), inserted_at timestamp(0) NOT NULL, updated_at timestamp(0) NOT NULL);
CREATE TABLE subscriptions (id bigserial PRIMARY KEY, customer_id bigint NOT NULL REFERENCES customers, box_id bigint NOT NULL REFERENCES boxes, frequency varchar(255) NOT NULL, status varchar(255) NOT NULL, paused_until date, cancelled_at timestamp(0), cancel_reason varchar(255), inserted_at timestamp(0) NOT NULL, updated_at timestamp(0) NOT NULL);
CREATE TABLE deliveries (id bigserial PRIMARY KEY, subscription_id bigint NOT NULL REFERENCES subscriptions, driver_id bigint NOT NULL REFERENCES drivers, status varchar(255) NOT NULL, scheduled_on date NOT NULL, delivered_at timestamp(0), inserted_at timestamp(0) NOT NULL, updated_at timestamp(0) NOT NULL);
CREATE TABLE payments (id bigserial PRIMARY KEY, customer_id bigint NOT NULL REFERENCES customers, delivery_id bigint NOT NULL REFERENCES deliveries, amount_cents int NOT NULL, status varchar(255) NOT NULL, method varchar(255) NOT NULL, inserted_at timestamp(0) NOT NULL, updated_at timestamp(0) NOT NULL);
CREATE TABLE complaints (id bigserial PRIMARY KEY, delivery_id bigint NOT NULL REFERENCES deliveries, category varchar(255) NOT NULL, credit_cents int NOT NULL DEFAULT 0, resolved_at timestamp(0), inserted_at timestamp(0) NOT NULL, updated_at timestamp(0) NOT NULL);
CREATE INDEX deliveries_scheduled_on_index ON deliveries (scheduled_on);
COMMENT ON TABLE deliveries IS 'Planned two weeks ahead';
COMMENT ON COLUMN deliveries.status IS 'scheduled, delivered, skipped (by the customer) or failed';
COMMENT ON COLUMN complaints.credit_cents IS 'Goodwill credit given to the customer';

INSERT INTO schema_migrations VALUES (20240305110412,ago(700)),(20240621084455,ago(590));
INSERT INTO drivers SELECT i, n, '555-01'||10+i, ago(700), ago(60) FROM unnest(string_to_array('Joel Tanner,Mira Kapoor,Sven Aalto,Patty Lowe,Andre Silva',',')) WITH ORDINALITY x(n,i);
INSERT INTO routes SELECT i, nth('Old Town,Lakeside,Hillcrest,Eastfield,University,Westbrook',i-1), 1+(i-1)%5, CASE WHEN i<6 THEN 1+(i+1)%5 END, ago(700), ago(60) FROM generate_series(1,6) i;
INSERT INTO boxes SELECT i, nth('Small Veg,Family Veg,Fruit and Veg,Salad,Roots',i-1), nth('1850,3200,2775,1495,1625',i-1)::int, nth('3200,7500,5600,1800,4800',i-1)::int, ago(700), ago(150) FROM generate_series(1,5) i;
INSERT INTO customers SELECT i, skew(6,1.6), person(i), mail(i), '$2b$12$'||md5('pw'||i), pick('friend,friend,friend,friend,instagram,instagram,farmers_market,farmers_market,flyer,google'), string_to_array(pick(',,,,kale,beetroot,fennel,celery;kale,beetroot;turnip'),';'), CASE WHEN i%48=0 THEN ago(a*.02) END, ago(a), ago(a*.02) FROM (SELECT i, days_old(i,560,520) a FROM generate_series(1,560) i) x;
INSERT INTO subscriptions (customer_id,box_id,frequency,status,paused_until,cancelled_at,cancel_reason,inserted_at,updated_at)
SELECT id, skew(5,1.7), pick('weekly,weekly,fortnightly'), s, CASE WHEN s='paused' THEN current_date+skew(35,1) END, CASE WHEN s='cancelled' THEN e END, CASE WHEN s='cancelled' THEN pick('too_expensive,too_expensive,too_expensive,too_expensive,too_much_veg,too_much_veg,moved_away,quality') END, t, CASE WHEN s='cancelled' THEN e ELSE t END
FROM (SELECT id, inserted_at t, inserted_at+(now()-inserted_at)*(.05+random()^2*.9) e, CASE WHEN id<16 THEN 'active' WHEN id%48=0 THEN 'cancelled' ELSE pick('active,active,active,active,active,paused,cancelled,cancelled,cancelled,cancelled') END s FROM customers, generate_series(1,2) j WHERE j=1 AND id%13>0 OR j=2 AND id%9=0 ORDER BY id,j) x;
INSERT INTO deliveries (subscription_id,driver_id,status,scheduled_on,delivered_at,inserted_at,updated_at)
SELECT id, CASE WHEN v<.1 THEN coalesce(backup_driver_id,driver_id) ELSE driver_id END, CASE WHEN u<.09 THEN 'skipped' WHEN t>now() THEN 'scheduled' WHEN u>.955 THEN 'failed' ELSE 'delivered' END, d, CASE WHEN u BETWEEN .09 AND .955 AND t<=now() THEN t END, greatest(inserted_at,d-14), CASE WHEN t<=now() THEN t ELSE greatest(inserted_at,d-14) END
FROM (SELECT s.id, r.driver_id, r.backup_driver_id, s.inserted_at, d::date d, d+(6+random()*10)*interval '1h' t, random() u, random() v FROM subscriptions s JOIN customers c ON c.id=s.customer_id JOIN routes r ON r.id=c.route_id, generate_series((s.inserted_at::date+2)::timestamp,coalesce(s.cancelled_at,current_date+CASE s.status WHEN 'paused' THEN -7 ELSE 14 END),CASE frequency WHEN 'weekly' THEN interval '7 days' ELSE interval '14 days' END) d ORDER BY d, s.id) x;
INSERT INTO payments (customer_id,delivery_id,amount_cents,status,method,inserted_at,updated_at) SELECT customer_id, d.id, price_cents, CASE WHEN random()<.05 THEN 'failed' WHEN random()<.025 THEN 'refunded' ELSE 'succeeded' END, nth('card,card,card,direct_debit,direct_debit,paypal,card',customer_id::int), delivered_at, delivered_at FROM deliveries d JOIN subscriptions s ON s.id=subscription_id JOIN boxes b ON b.id=box_id WHERE d.status='delivered' ORDER BY delivered_at, d.id;
INSERT INTO complaints (delivery_id,category,credit_cents,resolved_at,inserted_at,updated_at) SELECT id, c, k, CASE WHEN r<now() THEN r END, t, CASE WHEN r<now() THEN r ELSE t END FROM (SELECT id, pick('bruised,bruised,bruised,bruised,bruised,missing_item,missing_item,late,wrong_box') c, pick('0,0,250,300,500,1000')::int k, delivered_at+random()*interval '20h' t, CASE WHEN random()<.92 THEN delivered_at+(1+random()*5)*interval '1 day' END r FROM deliveries WHERE status='delivered' AND random()<.08 ORDER BY delivered_at, id) x WHERE t<now();
DROP FUNCTION mail, person, past, ago, earlier, days_old, skew, pick, nth;
ANALYZE;
COMMIT;
