-- Home-lab monitor, as a small Go program would keep it. Load into an empty database.
BEGIN;
SET LOCAL timezone = 'UTC';
-- Seed helpers (dropped at the end): hash to [0,1), list item by index and by chance, age in days of row i of n (denser near now), days to timestamp.
CREATE FUNCTION r(k text, i bigint) RETURNS float8 LANGUAGE sql IMMUTABLE RETURN ('x'||left(md5(k||i::text),7))::bit(28)::int/268435456::float8;
CREATE FUNCTION nth(l text, i bigint) RETURNS text LANGUAGE sql IMMUTABLE RETURN split_part(l,',',1+(i%cardinality(string_to_array(l,',')))::int);
CREATE FUNCTION pick(l text, u float8) RETURNS text LANGUAGE sql IMMUTABLE RETURN split_part(l,',',1+floor(u*cardinality(string_to_array(l,',')))::int);
CREATE FUNCTION old(i int, n int) RETURNS float8 LANGUAGE sql IMMUTABLE RETURN (SELECT 60*u+700*u^3 FROM (SELECT (n-i+r('old',i+n))/n u) x);
CREATE FUNCTION ago(d float8) RETURNS timestamptz LANGUAGE sql STABLE RETURN now()-d*interval '24h';
CREATE FUNCTION unix(d float8) RETURNS bigint LANGUAGE sql STABLE RETURN floor(extract(epoch FROM ago(d)));
CREATE TABLE hosts (id serial PRIMARY KEY, hostname text NOT NULL UNIQUE, ipaddr text NOT NULL, os text NOT NULL, cpucores int NOT NULL, rammb int NOT NULL, sshprivatekey text NOT NULL, lastseen bigint NOT NULL, createdat bigint NOT NULL);
CREATE TABLE services (id serial PRIMARY KEY, hostid int NOT NULL REFERENCES hosts, name text NOT NULL UNIQUE, port int NOT NULL, imagetag text NOT NULL, enabled smallint NOT NULL, createdat bigint NOT NULL);
CREATE TABLE healthchecks (id bigserial PRIMARY KEY, serviceid int NOT NULL REFERENCES services, ts bigint NOT NULL, ok boolean NOT NULL, statuscode int NOT NULL, latencyms int NOT NULL);
CREATE TABLE outages (id serial PRIMARY KEY, serviceid int NOT NULL REFERENCES services, startedat bigint NOT NULL, endedat bigint NOT NULL DEFAULT 0, cause text NOT NULL, acked boolean NOT NULL);
CREATE TABLE backupjobs (id serial PRIMARY KEY, hostid int NOT NULL REFERENCES hosts, name text NOT NULL UNIQUE, target text NOT NULL, cronexpr text NOT NULL, keepdays int NOT NULL, repopassword text NOT NULL);
CREATE TABLE backupruns (id serial PRIMARY KEY, jobid int NOT NULL REFERENCES backupjobs, starttime bigint NOT NULL, durationsec int NOT NULL, sizebytes bigint NOT NULL, result text NOT NULL, errmsg text NOT NULL DEFAULT '');
CREATE TABLE certs (id serial PRIMARY KEY, serviceid int NOT NULL REFERENCES services, domain text NOT NULL UNIQUE, issuer text NOT NULL, notbefore bigint NOT NULL, notafter bigint NOT NULL);
CREATE TABLE speedtests (id serial PRIMARY KEY, ts bigint NOT NULL, downmbps float8 NOT NULL, upmbps float8 NOT NULL, pingms float8 NOT NULL);
CREATE TABLE loginattempts (id serial PRIMARY KEY, hostid int NOT NULL REFERENCES hosts, username text NOT NULL, srcip text NOT NULL, countrycode text NOT NULL, success boolean NOT NULL, tsmillis bigint NOT NULL);
COMMENT ON COLUMN outages.endedat IS '0 while still down';
COMMENT ON COLUMN healthchecks.ts IS 'unix seconds';
COMMENT ON TABLE loginattempts IS 'Parsed from sshd logs';

INSERT INTO hosts (hostname,ipaddr,os,cpucores,rammb,sshprivatekey,lastseen,createdat)
SELECT nth('atlas,nas01,pi-kitchen,pi-garage,nuc,edge-vps,oldlaptop,router',i), '192.0.2.'||10+i, nth('debian,truenas,raspbian,raspbian,ubuntu,debian,debian,openwrt',i), nth('16,4,4,4,8,2,2,2',i)::int, nth('65536,32768,4096,2048,16384,3072,8192,512',i)::int, md5('key'||i), unix(CASE i WHEN 6 THEN 19.3 WHEN 3 THEN 4.2 ELSE r('ls',i)/500 END), unix(900-i*11) FROM generate_series(0,7) i;
INSERT INTO services (hostid,name,port,imagetag,enabled,createdat)
SELECT nth('1,1,2,3,5,1,1,5,6,1,2,5,6,1,2,4,1,7',i)::int, nth('jellyfin,nextcloud,immich,pihole,homeassistant,gitea,grafana,paperless,caddy,vaultwarden,syncthing,mosquitto,wireguard,miniflux,minio,octoprint,navidrome,minecraft',i), 8000+i*37, CASE WHEN i%4=1 THEN 'latest' ELSE 1+i%3||'.'||i*7%20||'.'||i%5 END, (i NOT IN (13,15,17))::int, unix(800-i) FROM generate_series(0,17) i;
INSERT INTO healthchecks (serviceid,ts,ok,statuscode,latencyms)
SELECT s, unix(old(i,4000)/8), ok, CASE WHEN ok THEN 200 ELSE pick('502,502,502,503,500,0',r('sc',i))::int END, 8+r('la',i)^2*CASE s WHEN 8 THEN 1900 WHEN 2 THEN 900 ELSE 120+s*14 END
FROM (SELECT i, pick('1,2,3,4,5,6,7,8,9,10,11,12,13,15,17',r('sv',i))::int s FROM generate_series(1,4000) i OFFSET 0) x, LATERAL (SELECT r('ok',i)>CASE s WHEN 3 THEN .3 ELSE .06 END ok) y;
INSERT INTO outages (serviceid,startedat,endedat,cause,acked)
SELECT CASE WHEN i>437 THEN nth('6,11,17',i)::int WHEN a<65 AND r('oi',i)<.45 THEN 3 ELSE pick('2,2,2,2,2,2,2,2,2,1,1,1,1,5,5,7,8,9,12,16',r('os',i))::int END, unix(a), CASE WHEN i>437 THEN 0 ELSE unix(a-.001-r('od',i)^4*.3) END, pick('timeout,timeout,timeout,timeout,oom,oom,dns,diskfull,powerloss',r('oc',i)), r('ak',i)<.7
FROM (SELECT i, old(i,440) a FROM generate_series(1,440) i OFFSET 0) x;
INSERT INTO healthchecks (serviceid,ts,ok,statuscode,latencyms)
SELECT id, unix(0), ok, CASE WHEN ok THEN 200 ELSE 502 END, 30+id*3 FROM services, LATERAL (SELECT id NOT IN (SELECT serviceid FROM outages WHERE endedat=0) ok) x WHERE enabled=1 ORDER BY id;
INSERT INTO backupjobs (hostid,name,target,cronexpr,keepdays,repopassword)
SELECT nth('2,1,1,5,2,6,1',i)::int, nth('photos,pgdump,appdata,documents,music,vps-etc,vm-images',i), nth('b2,local,local,b2,usb,s3,usb',i), i*5||' '||i||' * * *', nth('365,30,14,180,90,21,7',i)::int, md5('repo'||i) FROM generate_series(0,6) i;
INSERT INTO backupruns (jobid,starttime,durationsec,sizebytes,result,errmsg)
SELECT j+1, unix(a), 20+r('du',k)*nth('2600,200,700,400,1100,40',j)::int, CASE WHEN bad THEN 0 ELSE (.3+r('sz',k))*nth('9e9,7e8,3e9,4e8,1.6e9,2e7',j)::float8 END, CASE WHEN bad THEN 'failed' WHEN r('wa',k)<.07 THEN 'partial' ELSE 'success' END, CASE WHEN bad THEN pick('repository is locked,connection reset by peer,no space left on device',r('em',k)) ELSE '' END
FROM (SELECT j, d*6+j k, d+.02+j*.13 a, r('bf',d*6+j)<CASE j WHEN 2 THEN .35 ELSE .09 END bad FROM generate_series(0,5) j, generate_series(0,399) d OFFSET 0) x ORDER BY a DESC;
INSERT INTO certs (serviceid,domain,issuer,notbefore,notafter)
SELECT id, name||'.home.example', nth('letsencrypt,letsencrypt,zerossl,selfsigned',id), unix(a), unix(a-90) FROM services, LATERAL (SELECT id*7%18*5.9+1.4 a) x WHERE id NOT IN (4,12,13) ORDER BY id;
INSERT INTO speedtests (ts,downmbps,upmbps,pingms)
SELECT unix(i/3.0-.3), round((480-r('dn',i)^4*440-r('d2',i)*30)::numeric,1), round((52-r('upl',i)^2*25)::numeric,1), round((7+r('pg',i)^5*90)::numeric,1) FROM generate_series(1200,1,-1) i;
INSERT INTO loginattempts (hostid,username,srcip,countrycode,success,tsmillis)
SELECT CASE WHEN ok THEN pick('1,1,2,5,6',r('lh',i)) ELSE pick('6,6,6,6,6,8,8,1',r('lh',i)) END::int, CASE WHEN ok THEN pick('sam,sam,deploy',r('lu',i)) ELSE pick('root,root,root,root,root,root,root,admin,admin,admin,admin,ubuntu,ubuntu,test,pi,sam',r('lu',i)) END,
 CASE WHEN ok THEN '198.51.100.'||1+i%3 ELSE '203.0.113.'||ip END, CASE WHEN ok THEN 'NL' ELSE nth('CN,US,RU,BR,CN,IN,VN',ip) END, ok, unix(old(i,2200)/3)*1000+i%1000
FROM (SELECT i, r('lo',i)<.22 ok, 1+floor(r('ip',i)^3*200)::int ip FROM generate_series(1,2200) i OFFSET 0) x;
DROP FUNCTION unix, old, r, nth, pick, ago;
ANALYZE;
COMMIT;
