-- Recipe-sharing site, as Prisma makes the tables. Load into an empty database.
BEGIN;
SET LOCAL timezone = 'UTC';
SELECT setseed(0.41);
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

CREATE TYPE "RecipeStatus" AS ENUM ('DRAFT','SCHEDULED','PUBLISHED');
CREATE TYPE "Difficulty" AS ENUM ('EASY','MEDIUM','HARD');
CREATE TYPE "Plan" AS ENUM ('FREE','PRO');
CREATE TABLE _prisma_migrations (id varchar(36) PRIMARY KEY, checksum varchar(64) NOT NULL, finished_at timestamptz, migration_name varchar(255) NOT NULL, logs text, rolled_back_at timestamptz, started_at timestamptz NOT NULL DEFAULT now(), applied_steps_count int NOT NULL DEFAULT 0);
CREATE TABLE "User" (id text PRIMARY KEY, username text NOT NULL UNIQUE, name text NOT NULL, email text NOT NULL UNIQUE, "passwordHash" text NOT NULL, plan "Plan" NOT NULL DEFAULT 'FREE', country text NOT NULL, "emailVerified" timestamp(3), "createdAt" timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP, "deletedAt" timestamp(3));
CREATE TABLE "Recipe" (id text PRIMARY KEY, "authorId" text NOT NULL REFERENCES "User", "adaptedFromId" text REFERENCES "Recipe", title text NOT NULL, cuisine text NOT NULL, difficulty "Difficulty" NOT NULL, status "RecipeStatus" NOT NULL DEFAULT 'DRAFT', "prepMinutes" int NOT NULL, "cookMinutes" int NOT NULL, servings int NOT NULL, "costCents" int NOT NULL, "viewCount" int NOT NULL DEFAULT 0, "createdAt" timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP, "updatedAt" timestamp(3) NOT NULL, "publishedAt" timestamp(3), "deletedAt" timestamp(3));
CREATE TABLE "Ingredient" (id serial PRIMARY KEY, "recipeId" text NOT NULL REFERENCES "Recipe", name text NOT NULL, amount double precision NOT NULL, unit text NOT NULL);
CREATE TABLE "Tag" (id serial PRIMARY KEY, name text NOT NULL UNIQUE);
CREATE TABLE "_RecipeToTag" ("A" text NOT NULL REFERENCES "Recipe", "B" int NOT NULL REFERENCES "Tag", PRIMARY KEY ("A","B"));
CREATE TABLE "Review" (id text PRIMARY KEY, "recipeId" text NOT NULL REFERENCES "Recipe", "userId" text NOT NULL REFERENCES "User", rating int NOT NULL, body text, "photoUrl" text, flagged boolean NOT NULL DEFAULT false, "createdAt" timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP, UNIQUE ("recipeId","userId"));
CREATE TABLE "Favorite" ("userId" text REFERENCES "User", "recipeId" text REFERENCES "Recipe", "createdAt" timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP, PRIMARY KEY ("userId","recipeId"));
CREATE TABLE "Follow" ("followerId" text REFERENCES "User", "followingId" text REFERENCES "User", "createdAt" timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP, PRIMARY KEY ("followerId","followingId"));
COMMENT ON COLUMN "Recipe"."costCents" IS 'Estimated cost of the whole dish, US cents';
COMMENT ON COLUMN "Recipe"."viewCount" IS 'Running total';
COMMENT ON COLUMN "Recipe"."publishedAt" IS 'In the future while scheduled';

CREATE FUNCTION cuid(k text, i int) RETURNS text LANGUAGE sql RETURN 'c'||left(md5(k||i),24);
INSERT INTO _prisma_migrations VALUES (md5('init')::uuid, md5('a')||md5('b'), ago(700), '20240412083015_init', NULL, NULL, ago(700), 1);
INSERT INTO "User" SELECT cuid('u',i), replace(lower(person(i)),' ','_'), person(i), mail(i), '$argon2id$'||md5('pw'||i), pick('FREE,FREE,FREE,FREE,PRO')::"Plan", pick('US,US,US,US,US,US,GB,GB,GB,CA,CA,AU,IN,IE'), CASE WHEN random()<.83 THEN past(a-random()*.1) END, ago(a), CASE WHEN i%29=0 THEN ago(a*random()*.2) END FROM (SELECT i, days_old(i,890,620) a FROM generate_series(1,890) i) x;
INSERT INTO "Recipe" SELECT cuid('r',i), cuid('u',earlier(i,600,890,2.6)), CASE WHEN i>60 AND i%7=0 THEN cuid('r',i%30+30) END,
 nth('Classic,Smoky,Spicy,Lemon,Garlic,Weeknight,Creamy,Herby,Crispy,Summer,Winter,Rustic,Ginger,Golden,Sunday,Green,Fiery,Simple,Loaded,Homestyle',i/30)||' '||nth('Lasagna,Risotto,Gnocchi,Minestrone,Focaccia,Carbonara,Polenta,Arancini,Tacos,Enchiladas,Pozole,Quesadillas,Tamales,Dal,Biryani,Korma,Samosas,Paneer,Ramen,Gyoza,Udon,Katsu,Pad Thai,Tom Yum,Larb,Ratatouille,Quiche,Cassoulet,Moussaka,Souvlaki',i),
 CASE WHEN i%30<8 THEN 'Italian' WHEN i%30<13 THEN 'Mexican' WHEN i%30<18 THEN 'Indian' WHEN i%30<22 THEN 'Japanese' WHEN i%30<25 THEN 'Thai' WHEN i%30<28 THEN 'French' ELSE 'Greek' END, pick('EASY,EASY,EASY,MEDIUM,MEDIUM,HARD')::"Difficulty", s::"RecipeStatus", 5*skew(8,1.5), CASE WHEN i=27 THEN 300 ELSE 5*skew(24,2) END, pick('2,2,4,4,4,6,8')::int, 350+skew(3200,1.6), CASE WHEN s='PUBLISHED' THEN 20+random()^4*a*120+random()*300 ELSE 0 END, ago(a+random()*3), ago(a*random()), CASE s WHEN 'PUBLISHED' THEN ago(a) WHEN 'SCHEDULED' THEN ago(-1-random()*12) END, CASE WHEN i>60 AND i%23=0 THEN ago(a*.05) END
FROM (SELECT i, days_old(i,600,590) a, CASE WHEN i>560 AND i%7=3 THEN 'SCHEDULED' WHEN i>60 AND i%11=0 THEN 'DRAFT' ELSE 'PUBLISHED' END s FROM generate_series(1,600) i) x;
INSERT INTO "Ingredient" ("recipeId",name,amount,unit) SELECT cuid('r',i), n, CASE WHEN j<4 THEN skew(3,1) ELSE 25*skew(12,1) END, CASE WHEN j=1 THEN 'clove' WHEN j=2 THEN 'tbsp' WHEN j=3 THEN 'whole' ELSE 'g' END FROM generate_series(1,600) i, unnest(string_to_array('garlic,olive oil,onion,tomato,butter,flour,rice,chicken,parmesan,spinach,mushrooms,chickpeas,tofu,peanuts,shrimp,coconut milk',',')) WITH ORDINALITY x(n,j) WHERE random()+i*0<.9/(.85+j*.2) ORDER BY i,j;
INSERT INTO "Tag" (name) SELECT unnest(string_to_array('dinner,comfort-food,vegetarian,meal-prep,gluten-free,vegan,budget,party',','));
INSERT INTO "_RecipeToTag" SELECT cuid('r',i), j FROM generate_series(1,600) i, generate_series(1,8) j WHERE random()+i*0<.8/(.5+j*.7);
DELETE FROM "_RecipeToTag" USING "Ingredient" g WHERE g."recipeId"="A" AND ("B" IN (3,6) AND g.name IN ('chicken','shrimp') OR "B"=6 AND g.name IN ('butter','parmesan') OR "B"=5 AND g.name='flour');
INSERT INTO "Review" SELECT cuid('v',i), r.id, cuid('u',u), g, CASE WHEN i%4>0 THEN nth('Did not work for me.,A bit bland.,Fine with extra seasoning.,Will make again.,The whole family loved it!',g-1) END, CASE WHEN i%6=1 THEN 'https://img.example.com/'||i||'.jpg' END, i%17=0, ago(a)
FROM (SELECT i, days_old(i,4200,540) a, earlier(i,4200,600,2.2) k, earlier(i,4200,890,1.6) u, 6-skew(5,2.4) g FROM generate_series(1,4200) i) x JOIN "Recipe" r ON r.id=cuid('r',k) WHERE r."publishedAt"<ago(a) ORDER BY i ON CONFLICT DO NOTHING;
INSERT INTO "Favorite" SELECT cuid('u',u), r.id, ago(a) FROM (SELECT i, days_old(i,6000,540) a, CASE WHEN i>4200 AND i%14=0 THEN 305 ELSE earlier(i,6000,600,1.9) END k, earlier(i,6000,890,1) u FROM generate_series(1,6000) i) x JOIN "Recipe" r ON r.id=cuid('r',k) WHERE r."publishedAt"<ago(a) ORDER BY i ON CONFLICT DO NOTHING;
INSERT INTO "Follow" SELECT cuid('u',f), cuid('u',t), ago(a) FROM (SELECT days_old(i,2600,540) a, earlier(i,2600,890,.9) f, earlier(i,2600,890,3) t FROM generate_series(1,2600) i) x WHERE f<>t ON CONFLICT DO NOTHING;
DROP FUNCTION cuid;
DROP FUNCTION mail, person, past, ago, earlier, days_old, skew, pick, nth;
ANALYZE;
COMMIT;
