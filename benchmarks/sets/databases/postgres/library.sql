-- Town library, made by hand, with no declared foreign keys. Load into an empty database.
BEGIN;
SET LOCAL timezone = 'UTC';
-- Seed helpers (dropped at the end): hash to [0,1), list item by index and by chance, age in days of row i of n (denser near now), days to timestamp.
CREATE FUNCTION r(k text, i bigint) RETURNS float8 LANGUAGE sql IMMUTABLE RETURN ('x'||left(md5(k||i::text),7))::bit(28)::int/268435456::float8;
CREATE FUNCTION nth(l text, i bigint) RETURNS text LANGUAGE sql IMMUTABLE RETURN split_part(l,',',1+(i%cardinality(string_to_array(l,',')))::int);
CREATE FUNCTION pick(l text, u float8) RETURNS text LANGUAGE sql IMMUTABLE RETURN split_part(l,',',1+floor(u*cardinality(string_to_array(l,',')))::int);
CREATE FUNCTION old(i int, n int) RETURNS float8 LANGUAGE sql IMMUTABLE RETURN (SELECT 60*u+700*u^3 FROM (SELECT (n-i+r('old',i+n))/n u) x);
CREATE FUNCTION ago(d float8) RETURNS timestamptz LANGUAGE sql STABLE RETURN now()-d*interval '24h';
CREATE TABLE branch (code char(3) PRIMARY KEY, branch_name text, phone text);
CREATE TABLE author (author_no serial PRIMARY KEY, author_name text, nationality text);
CREATE TABLE book (book_no serial PRIMARY KEY, title text, author_no int, genre text, pub_year int, pages int, lang char(2));
CREATE TABLE item (barcode text PRIMARY KEY, book_no int, branch char(3), fmt text, price_paid numeric(6,2), date_acquired date, withdrawn char(1) DEFAULT 'N');
CREATE TABLE borrower (card_no int PRIMARY KEY, forename text, surname text, category char(1), postcode text, home_branch char(3), joined date, card_expiry date, pin_hash text);
CREATE TABLE loan (loan_no serial PRIMARY KEY, barcode text, card_no int, date_out date, date_due date, date_back date, renewals int DEFAULT 0);
CREATE TABLE reservation (res_no serial PRIMARY KEY, book_no int, card_no int, placed timestamp, state text);
CREATE TABLE fine (fine_no serial PRIMARY KEY, loan_no int, reason text, amt numeric(6,2), date_raised date, paid char(1) DEFAULT 'N');
CREATE TABLE event (event_no serial PRIMARY KEY, descr text, branch char(3), held_on date, seats int, attendance int);
COMMENT ON TABLE item IS 'one row per physical copy';
COMMENT ON COLUMN borrower.category IS 'A adult, J junior, S senior';
COMMENT ON COLUMN loan.date_back IS 'empty = still out';

INSERT INTO branch VALUES ('CEN','Central','555 0140'),('EAS','Eastfield','555 0152'),('MIL','Millbrook','555 0167'),('HAR','Harbourside','555 0179');
INSERT INTO author (author_name,nationality)
SELECT nth('Agnes,Barnaby,Celia,Dmitri,Esther,Fergus,Helga,Idris,Josette,Kofi',i)||' '||nth('Winterbourne,Achebe-Ross,Lindqvist,Marlowe,Castellan,Devereux',i/10), pick('British,British,British,American,American,Irish,Nigerian,Swedish',r('na',i)) FROM generate_series(0,59) i;
INSERT INTO book (title,author_no,genre,pub_year,pages,lang)
SELECT 'The '||nth('Silent,Last,Hidden,Winter,Glass,Crooked,Distant,Burning,Paper,Salt,Hollow,Amber,Midnight,Drowned,Painted,Iron,Velvet,Stolen,Northern,Secret',i)||' '||nth('Harbour,Orchard,Letter,Garden,Witness,Kingdom,Lantern,River,Daughter,Map,Tide,Clock,Island,Promise,Bridge,Forest,Widow,Compass,Station,Feather',i/20), 1+(floor(r('au',i)^1.8*60)::int*7+23)%60, pick('crime,crime,crime,crime,romance,romance,sci-fi,fantasy,history,biography,children,children',r('ge',i)), extract(year FROM now())-3-floor(r('py',i)^2*70), 60+r('pg',i)^2*900+r('p2',i)*120, pick('en,en,en,en,en,en,en,en,pl,fr',r('lg',i)) FROM generate_series(0,399) i;
INSERT INTO item
SELECT 'B'||50000+i, 1+(floor(r('bk',i)^1.4*400)::int*37+211)%400, pick('CEN,CEN,CEN,CEN,CEN,EAS,EAS,MIL,MIL,HAR',r('br',i)), pick('paperback,paperback,paperback,hardback,hardback,large print,audiobook',r('fm',i)), 5+r('pp',i)^2*30, ago(old(i,1300)*2), CASE WHEN i<800 AND r('wd',i)<.1 THEN 'Y' ELSE 'N' END FROM generate_series(1,1300) i;
INSERT INTO borrower
SELECT 2000+i, nth('Alfie,Brenda,Clive,Dora,Ernest,Fiona,Graham,Hattie,Iris,Jamal,Kath,Lionel,Mabel,Norris,Opal,Percy,Rita,Sunil,Thea,Wilf,Yusuf,Zoe,Arlo,Bess,Cyril',i), nth('Ackroyd,Binns,Clegg,Dyson,Earnshaw,Firth,Gledhill,Haigh,Iqbal,Jowett,Kaye,Lumb,Midgley,Naylor,Ogden,Pickles,Ramsden,Sykes,Thewlis,Uttley,Varley,Wadsworth,Yeadon,Booth,Crowther,Denby,Ellam,Fawcett',i/25), pick('A,A,A,A,J,J,S',r('ct',i)), 'ZZ'||1+floor(r('pc',i)^2*9), pick('CEN,CEN,CEN,EAS,EAS,MIL,HAR',r('hb',i)), ago(a), ago(a-365*ceil((a+1)/365-r('ex',i)*.3)), md5('pin'||i)
FROM (SELECT i, old(i,700)*1.5 a FROM generate_series(1,700) i OFFSET 0) x;
-- A copy goes out again only after its previous loan has come back.
INSERT INTO loan (barcode,card_no,date_out,date_due,date_back,renewals)
SELECT 'B'||50000+c, 2001+(floor(r('bw',i)^1.9*(i*.14))::int#13), ago(a), ago(a-21*(1+n)), CASE WHEN nxt IS NOT NULL THEN ago(greatest(a-k,nxt)) WHEN a>k AND r('lo',i)>.06 THEN ago(a-k) END, n
FROM (SELECT *, lead(a) OVER (PARTITION BY c ORDER BY i) nxt FROM (SELECT i, old(i,4500) a, 1+floor(r('it',i)^1.2*(330+i*.19))::int c, 2+r('kp',i)*27 k FROM generate_series(1,4500) i) x) y,
LATERAL (SELECT CASE WHEN least(k,a-coalesce(nxt,0))>15 THEN pick('0,0,0,1,1,2',r('rn',i))::int ELSE 0 END n) z ORDER BY i;
-- Seniors lean towards history.
UPDATE loan l SET card_no=(SELECT max(card_no) FROM borrower p WHERE category='S' AND p.card_no<=l.card_no+20) FROM item i JOIN book b USING (book_no) WHERE i.barcode=l.barcode AND genre='history' AND r('hs',loan_no)<.75;
INSERT INTO reservation (book_no,card_no,placed,state)
SELECT CASE WHEN a<65 AND r('rh',i)<.15 THEN 147 WHEN a>65 AND r('rh',i)<.2 THEN 58 ELSE 1+floor(r('rb',i)*400) END, 2001+floor(r('rc',i)*i*.7), ago(a), CASE WHEN a<r('rw',i)*30 THEN pick('waiting,waiting,ready',r('rs',i)) ELSE pick('collected,collected,collected,collected,cancelled,lapsed',r('rs',i)) END FROM (SELECT i, old(i,900) a FROM generate_series(1,900) i OFFSET 0) x;
INSERT INTO fine (loan_no,reason,amt,date_raised,paid)
SELECT loan_no, w, m, d, CASE WHEN r('fp',loan_no)<.68 THEN 'Y' ELSE 'N' END FROM (
 SELECT loan_no, 'late' w, (date_back-date_due)*.35 m, date_back d FROM loan WHERE date_back>date_due
 UNION ALL SELECT loan_no, 'damage', round((2+r('fd',loan_no)*9)::numeric,2), date_back FROM loan WHERE date_back IS NOT NULL AND r('dm',loan_no)<.04
 UNION ALL SELECT loan_no, 'lost', price_paid, date_due+60 FROM loan JOIN item USING (barcode) WHERE date_back IS NULL AND date_due+60<current_date) x ORDER BY d, loan_no, w;
INSERT INTO event (descr,branch,held_on,seats,attendance)
SELECT nth('Story time,Book club,Knit and natter,Coding club,Local history talk',t), pick('CEN,CEN,EAS,MIL,HAR',r('eb',i)), current_date-d, nth('30,15,12,16,60',t)::int, CASE WHEN d>0 THEN nth('30,15,12,16,60',t)::int*(.35+r('ea',i)*.65) END
FROM (SELECT i, 750-i*2 d, pick('0,0,0,0,1,1,2,3,4',r('et',i))::int t FROM generate_series(1,410) i) x;
DROP FUNCTION old, r, nth, pick, ago;
ANALYZE;
COMMIT;
