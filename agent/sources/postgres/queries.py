"""Our own SQL for PostgreSQL. Object ids from 16384 up are not the system's own."""

_OURS = "c.oid >= 16384 AND c.relpersistence <> 't' AND c.relkind IN ('r', 'p', 'v', 'm', 'f')"

# A catalog row's xmin is the transaction that last changed it.
_STAMP = """pg_catalog.concat(c.oid, ':', c.xmin, ':', c.relnamespace::pg_catalog.regnamespace,
    ARRAY(SELECT a.xmin FROM pg_catalog.pg_attribute a WHERE a.attrelid = c.oid ORDER BY a.attnum),
    ARRAY(SELECT r.xmin FROM pg_catalog.pg_rewrite r WHERE r.ev_class = c.oid AND r.ev_type = '1'))"""

STAMPS = f"""
    SELECT {_STAMP}, pg_catalog.pg_table_is_visible(c.oid)
    FROM pg_catalog.pg_class c WHERE c.oid = ANY (ARRAY[{{oids}}]::pg_catalog.oid[])"""

# Rows past the byte cap come back as NULLs, so that they never cross the wire. The last column tells which.
CAPPED = """SELECT kept.* FROM (
    SELECT judged.*, pg_catalog.sum(pg_catalog.octet_length(ROW(judged.*)::pg_catalog.text))
        OVER (ROWS UNBOUNDED PRECEDING) AS "rowcall bytes"
    FROM (SELECT * FROM (
{sql}
    ) judged LIMIT $1) judged
) sized LEFT JOIN LATERAL (
    SELECT sized.* WHERE sized."rowcall bytes" <= $2::pg_catalog.int8 OFFSET 0
) kept ON true"""

FINGERPRINT = f"""
    WITH ours AS (SELECT c.oid, c.xmin AS changed FROM pg_class c WHERE {_OURS})
    SELECT count(*) || ':' || coalesce(sum(hashtext(changed::text)), 0) FROM (
        SELECT changed FROM ours
        UNION ALL SELECT xmin FROM pg_attribute WHERE attnum > 0 AND attrelid IN (SELECT oid FROM ours)
        UNION ALL SELECT xmin FROM pg_rewrite WHERE ev_class IN (SELECT oid FROM ours)
        UNION ALL SELECT xmin FROM pg_index WHERE indisunique AND indrelid IN (SELECT oid FROM ours)
        UNION ALL SELECT xmin FROM pg_constraint WHERE conrelid = 0 OR conrelid IN (SELECT oid FROM ours)
        UNION ALL SELECT xmin FROM pg_namespace WHERE nspname !~ '^pg_'
        UNION ALL SELECT xmin FROM pg_description WHERE objoid >= 16384
        UNION ALL SELECT xmin FROM pg_type WHERE oid >= 16384 AND typtype IN ('d', 'e', 'r')
        UNION ALL SELECT xmin FROM pg_proc WHERE oid >= 16384
        UNION ALL SELECT xmin FROM pg_operator WHERE oid >= 16384
        UNION ALL SELECT xmin FROM pg_cast WHERE oid >= 16384
        UNION ALL SELECT xmin FROM pg_enum
        UNION ALL SELECT xmin FROM pg_inherits
        UNION ALL SELECT xmin FROM pg_policy
        UNION ALL SELECT xmin FROM pg_auth_members
    ) catalog_rows"""


def _ids(tree: str, fields: str) -> str:
    """Object ids in a stored parse tree, which unlike pg_depend also names what is built in."""
    pattern = rf" :(?:{fields}) ([1-9]\d*)"
    return f"ARRAY(SELECT DISTINCT m[1]::oid FROM regexp_matches({tree}::text, '{pattern}', 'g') m)"


def _uses(tree: str) -> str:
    """The relations, functions and types that a stored parse tree uses."""
    fields = ("relid", "funcid|opfuncid|aggfnoid|winfnoid|tsmhandler", "resulttype|consttype")
    return ", ".join(_ids(tree, field) for field in fields)


def _is_packaged(catalog: str, oid: str) -> str:
    return f"""({oid} < 16384 OR {oid} IN
        (SELECT objid FROM pg_depend WHERE classid = '{catalog}'::regclass AND deptype = 'e'))"""


# Sizes and view definitions wait for locks, so they are not asked of a relation that a migration holds.
_LOCKED = "ARRAY(SELECT relation FROM pg_locks WHERE mode = 'AccessExclusiveLock' AND relation IS NOT NULL)"

_RELATIONS = f"""
    SELECT c.oid, n.nspname, c.relname, c.relkind, c.relispartition, c.reltype, coalesce(d.description, ''),
        greatest(c.reltuples, pg_stat_get_live_tuples(c.oid))::int8,
        CASE WHEN c.relpages = 0 AND c.relkind = 'r' AND NOT c.relhassubclass AND c.oid <> ALL ({_LOCKED})
            THEN pg_relation_size(c.oid) END,
        ARRAY(SELECT inhparent FROM pg_inherits WHERE inhrelid = c.oid),
        c.relname IN (SELECT relname FROM pg_class WHERE relnamespace = 'pg_catalog'::regnamespace),
        c.relrowsecurity AND row_security_active(c.oid), {_STAMP}
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    LEFT JOIN pg_description d ON (d.objoid, d.classoid, d.objsubid) = (c.oid, 'pg_class'::regclass, 0)
    WHERE {_OURS} ORDER BY n.nspname, c.relname"""

_COLUMNS = f"""
    SELECT c.oid, a.attnum, a.attname, a.atttypid, format_type(a.atttypid, a.atttypmod), a.attnotnull,
        coalesce(d.description, ''),
        has_schema_privilege(c.relnamespace, 'USAGE') AND has_column_privilege(c.oid, a.attnum, 'SELECT'),
        CASE WHEN a.attgenerated <> '' THEN (
            SELECT {_ids("f.adbin", "varattno")}
            FROM pg_attrdef f WHERE (f.adrelid, f.adnum) = (c.oid, a.attnum)
        ) END
    FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
    LEFT JOIN pg_description d ON (d.objoid, d.classoid, d.objsubid) = (c.oid, 'pg_class'::regclass, a.attnum)
    WHERE {_OURS} ORDER BY c.oid, a.attnum"""

_UNIQUE_KEYS = """
    SELECT indrelid, indisprimary, (indkey::int2[])[0:indnkeyatts - 1] FROM pg_index
    WHERE indrelid >= 16384 AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL"""

_FOREIGN_KEYS = """
    SELECT conrelid, conkey, confrelid, confkey FROM pg_constraint
    WHERE contype = 'f' ORDER BY conrelid, conkey"""

_VIEWS = f"""
    SELECT oid, CASE WHEN NOT reads && {_LOCKED} THEN pg_get_viewdef(oid, true) END, reads, calls, types
    FROM (
        SELECT c.oid, {_uses("r.ev_action")}
        FROM pg_class c JOIN pg_rewrite r ON r.ev_class = c.oid AND r.ev_type = '1' WHERE {_OURS} OFFSET 0
    ) views (oid, reads, calls, types)"""

_POLICIES = f"""
    SELECT c.oid, {_uses("p.polqual")}
    FROM pg_policy p JOIN pg_class c ON c.oid = p.polrelid
    WHERE c.relrowsecurity AND p.polcmd IN ('r', '*')"""

# `parts` are the types that a value of this type is made of.
_TYPES = """
    SELECT t.oid, t.typname, t.typcategory, t.typbasetype,
        CASE WHEN t.typtype = 'e' THEN
            ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder) END,
        array_remove(ARRAY[t.typbasetype, t.typelem, r.rngsubtype], NULL)
        || CASE WHEN t.typrelid >= 16384 THEN
            ARRAY(SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid AND atttypid >= 16384)
        END AS parts
    FROM pg_type t LEFT JOIN pg_range r ON r.rngtypid = t.oid"""

# An operator's or a cast's function is `routine` if it came with the server or an extension for that purpose.
_FUNCTIONS = f"""
    SELECT p.oid, n.nspname, p.proname, NOT {_is_packaged("pg_proc", "p.oid")},
        p.oid IN (
            SELECT oprcode::oid FROM pg_operator o WHERE {_is_packaged("pg_operator", "o.oid")}
            UNION SELECT castfunc FROM pg_cast k WHERE {_is_packaged("pg_cast", "k.oid")}
        ) AS routine,
        p.pronargs - p.pronargdefaults <= 1 AND (
            p.provariadic <> 0 OR coalesce(t.typcategory = 'C' OR t.typname ~ '^(any|record)', false)
        ) AS takes_row
    FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
    LEFT JOIN pg_type t ON t.oid = p.proargtypes[0]"""

_OPERATORS = "SELECT oprname, oprcode::oid, oprleft, oprright FROM pg_operator WHERE oid >= 16384"

_CASTS = (
    "SELECT castsource, casttarget, castfunc, castcontext FROM pg_cast WHERE oid >= 16384 AND castfunc <> 0"
)

_DOMAIN_CHECKS = f"SELECT contypid, {_uses('conbin')} FROM pg_constraint WHERE contypid >= 16384"

SCHEMA = (
    _RELATIONS,
    _COLUMNS,
    _UNIQUE_KEYS,
    _FOREIGN_KEYS,
    _VIEWS,
    _POLICIES,
    _TYPES,
    _FUNCTIONS,
    _OPERATORS,
    _CASTS,
    _DOMAIN_CHECKS,
)

COMMON_VALUES = """
    SELECT attname, most_common_vals::text::text[] FROM pg_stats
    WHERE schemaname = {schema} AND tablename = {table} AND attname = ANY ({columns}::name[])
        AND most_common_vals IS NOT NULL
    ORDER BY inherited"""
