-- Support desk, Django style. Load into an empty database.
BEGIN;
SET LOCAL timezone = 'UTC';
-- Seed helpers (dropped at the end): hash to [0,1), list item by index and by chance, age in days of row i of n (denser near now), days to timestamp.
CREATE FUNCTION r(k text, i bigint) RETURNS float8 LANGUAGE sql IMMUTABLE RETURN ('x'||left(md5(k||i::text),7))::bit(28)::int/268435456::float8;
CREATE FUNCTION nth(l text, i bigint) RETURNS text LANGUAGE sql IMMUTABLE RETURN split_part(l,',',1+(i%cardinality(string_to_array(l,',')))::int);
CREATE FUNCTION pick(l text, u float8) RETURNS text LANGUAGE sql IMMUTABLE RETURN split_part(l,',',1+floor(u*cardinality(string_to_array(l,',')))::int);
CREATE FUNCTION old(i int, n int) RETURNS float8 LANGUAGE sql IMMUTABLE RETURN (SELECT 60*u+700*u^3 FROM (SELECT (n-i+r('old',i+n))/n u) x);
CREATE FUNCTION ago(d float8) RETURNS timestamptz LANGUAGE sql STABLE RETURN now()-d*interval '24h';
CREATE TABLE django_migrations (id bigserial PRIMARY KEY, app varchar(255) NOT NULL, name varchar(255) NOT NULL, applied timestamptz NOT NULL);
CREATE TABLE auth_user (id serial PRIMARY KEY, password varchar(128) NOT NULL, last_login timestamptz, is_superuser boolean NOT NULL, username varchar(150) NOT NULL UNIQUE, first_name varchar(150) NOT NULL, last_name varchar(150) NOT NULL, email varchar(254) NOT NULL, is_staff boolean NOT NULL, is_active boolean NOT NULL, date_joined timestamptz NOT NULL);
CREATE TABLE crm_organization (id bigserial PRIMARY KEY, name varchar(120) NOT NULL, plan varchar(20) NOT NULL, country varchar(2) NOT NULL, seats int NOT NULL, mrr numeric(10,2) NOT NULL, created timestamptz NOT NULL, churned_on date);
CREATE TABLE crm_contact (id bigserial PRIMARY KEY, organization_id bigint NOT NULL REFERENCES crm_organization, full_name varchar(120) NOT NULL, email varchar(254) NOT NULL UNIQUE, created timestamptz NOT NULL);
CREATE TABLE support_queue (id bigserial PRIMARY KEY, name varchar(60) NOT NULL);
CREATE TABLE support_label (id bigserial PRIMARY KEY, name varchar(40) NOT NULL UNIQUE);
CREATE TABLE support_ticket (id bigserial PRIMARY KEY, subject varchar(200) NOT NULL, status varchar(12) NOT NULL, priority smallint NOT NULL, channel varchar(12) NOT NULL, is_spam boolean NOT NULL, queue_id bigint NOT NULL REFERENCES support_queue, requester_id bigint NOT NULL REFERENCES crm_contact, assignee_id int REFERENCES auth_user, created timestamptz NOT NULL, modified timestamptz NOT NULL, due_at timestamptz NOT NULL, first_response_at timestamptz, resolved_at timestamptz);
CREATE TABLE support_ticket_labels (id bigserial PRIMARY KEY, ticket_id bigint NOT NULL REFERENCES support_ticket, label_id bigint NOT NULL REFERENCES support_label, UNIQUE (ticket_id, label_id));
CREATE TABLE support_timeentry (id bigserial PRIMARY KEY, ticket_id bigint NOT NULL REFERENCES support_ticket, user_id int NOT NULL REFERENCES auth_user, minutes int NOT NULL, is_billable boolean NOT NULL, logged_at timestamptz NOT NULL);
CREATE TABLE support_satisfactionrating (id bigserial PRIMARY KEY, ticket_id bigint NOT NULL UNIQUE REFERENCES support_ticket, score smallint NOT NULL, comment text NOT NULL, submitted_at timestamptz NOT NULL);
COMMENT ON TABLE auth_user IS 'Support agents';
COMMENT ON COLUMN support_ticket.priority IS '1=low, 2=normal, 3=high, 4=urgent';
COMMENT ON COLUMN support_ticket.due_at IS 'SLA deadline for resolving';
COMMENT ON COLUMN crm_organization.mrr IS 'USD a month; keeps its last value after churn';

INSERT INTO django_migrations (app,name,applied) SELECT a, '0001_initial', ago(950) FROM unnest(ARRAY['auth','crm','support']) a;
INSERT INTO auth_user (password,last_login,is_superuser,username,first_name,last_name,email,is_staff,is_active,date_joined)
SELECT 'pbkdf2_sha256$600000$'||md5('pw'||i), ago(r('ll',i)*4+i/10*40), i=1, lower(left(f,1)||l), f, l, lower(f)||'@example.com', true, i<10, ago(940-i*9)
FROM generate_series(1,10) i, nth('Imogen,Tariq,Beatriz,Anders,Mei,Kwame,Sofia,Declan,Noor,Pavel',i-1) f, nth('Thorne,Haddad,Lopes,Nyberg,Tanaka,Boateng,Ricci,Byrne,Karimi,Dvorak',i-1) l;
INSERT INTO crm_organization (name,plan,country,seats,mrr,created,churned_on)
SELECT nth('Alder,Brightline,Cobalt,Driftwood,Ember,Foxglove,Granite,Harbor,Ironwood,Juniper,Kestrel,Lumen,Meridian,Nimbus,Orchid',i-1)||' '||nth('Labs,Logistics,Health,Media,Foods,Energy,Legal,Robotics',(i-1)/15), nth('free,starter,business,enterprise',p), pick('US,US,US,GB,GB,DE,FR,CA,SE',r('co',i)), s, s*nth('0,9,19.5,34',p)::numeric, ago(a), CASE WHEN i%5=2 THEN ago(a*(.3+r('ch',i)*.5)) END
FROM (SELECT i, old(i,120)*1.2 a, pick('0,1,1,2,2,3',r('pl',i))::int p, 3+floor(r('se',i)^2*400)::int s FROM generate_series(1,120) i OFFSET 0) x;
INSERT INTO crm_contact (organization_id,full_name,email,created)
SELECT 1+(floor(r('or',i)^1.5*(i/5))::int#5), n, replace(lower(n),' ','.')||'@example.org', ago(old(i,600)*1.1)
FROM generate_series(1,600) i, concat(nth('Abel,Bree,Colm,Dina,Ezra,Freya,Glen,Hedy,Isak,June,Karl,Lucy,Moss,Nell,Oren,Petra,Reid,Suki,Troy,Vera,Wade,Xena,Yann,Zara,Alba',i),' ',nth('Abbott,Baird,Crane,Doyle,Ellis,Flynn,Grant,Hurst,Irwin,Joyce,Keane,Lowe,Mercer,Nash,Oakes,Pruitt,Quill,Rudd,Sloan,Tate,Upton,Vail,Webb,Young',i/25)) n;
INSERT INTO support_queue (name) VALUES ('Technical'),('Billing'),('Onboarding'),('Integrations'),('Security');
INSERT INTO support_label (name) SELECT unnest(ARRAY['regression','bug','how-to','feature-request','outage','sso','mobile','data-export']);
INSERT INTO support_ticket (subject,status,priority,channel,is_spam,queue_id,requester_id,assignee_id,created,modified,due_at,first_response_at,resolved_at)
SELECT CASE WHEN spam THEN 'Boost your rankings now' ELSE pick('Cannot open,Error in,Question about,Timeout on,Wrong totals in,Need access to,Blank page in',r('s1',i))||' '||pick('the dashboard,monthly report,webhooks,account settings,CSV import,the audit trail,notifications,search',r('s2',i)) END,
 CASE WHEN spam OR done AND a-d>7 THEN 'closed' WHEN done THEN 'resolved' WHEN a<f THEN 'new' WHEN r('pe',i)<.35 THEN 'pending' ELSE 'open' END, p, pick('email,email,email,email,web,web,chat,chat,phone',r('cn',i)), spam,
 CASE WHEN a<65 AND r('qb',i)<.35 THEN 2 ELSE pick('1,1,1,1,1,1,1,2,3,3,4,4,5',r('qu',i))::int END, 1+floor(r('rq',i)^1.8*(i/5)),
 CASE WHEN NOT spam AND (done OR a>f AND r('un',i)>.2) THEN CASE WHEN a<65 THEN pick('5,5,5,5,5,5,5,2,2,3,3,4,6,7,8,9',r('as',i)) ELSE pick('2,2,2,2,2,2,2,3,3,3,4,4,6,7,8,10',r('as',i)) END::int END,
 ago(a), ago(CASE WHEN done THEN greatest(a-d-7,(a-d)/2) ELSE a*.6 END), ago(a-nth('0,10,5,2,1',p)::int), CASE WHEN a>f AND NOT spam THEN ago(a-f) END, CASE WHEN done THEN ago(a-d) END
FROM (SELECT i, old(i,3000) a, .004+r('fr',i)^3*.6 f, .01+r('fr',i)^3*.6+r('rs',i)^3*9 d, pick('1,1,2,2,2,2,2,3,3,4',r('pr',i))::int p, r('sp',i)<.04 spam FROM generate_series(1,3000) i OFFSET 0) x,
LATERAL (SELECT NOT spam AND a>d AND r('st',i)>CASE WHEN a<45 THEN .1 ELSE .01 END done) y;
INSERT INTO support_ticket_labels (ticket_id,label_id) SELECT t.id, l.id FROM support_ticket t, support_label l WHERE NOT is_spam AND r('tl',t.id*10+l.id)<nth('0,.1,.3,.2,.13,.04,.07,.05,.02',l.id)::float8 ORDER BY 1,2;
INSERT INTO support_timeentry (ticket_id,user_id,minutes,is_billable,logged_at)
SELECT id, CASE WHEN r('tu',id*4+j)<.8 THEN assignee_id ELSE 4 END, 4+r('tm',id*4+j)^3*170, r('tb',id*4+j)<.3, first_response_at+(coalesce(resolved_at,now())-first_response_at)*r('tt',id*4+j)
FROM support_ticket, generate_series(1,floor(r('tn',id)^2*3.8)::int) j WHERE assignee_id>0 ORDER BY 5;
INSERT INTO support_satisfactionrating (ticket_id,score,comment,submitted_at)
SELECT id, s, CASE WHEN id%3=0 THEN nth('Never got a real answer.,Took too long.,Fine.,Helpful.,Brilliant and quick!',s-1) ELSE '' END, w
FROM support_ticket, LATERAL (SELECT 5-floor(r('sc',id)^CASE assignee_id WHEN 7 THEN 7 WHEN 8 THEN .8 ELSE CASE WHEN id>1800 THEN 2.8 ELSE 1.3 END END*5)::int s, resolved_at+r('sw',id)*interval '30h' w) x WHERE r('sr',id)<.45 AND w<now() ORDER BY w;
DROP FUNCTION old, r, nth, pick, ago;
ANALYZE;
COMMIT;
