"""The functions that a query may call: those that only compute on their arguments."""

from agent.sources.catalog import Dialect
from agent.sources.names import vocabulary

_COMMON = """
    count sum avg min max string_agg row_number rank dense_rank percent_rank cume_dist ntile lag lead
    first_value last_value nth_value coalesce nullif abs round ceil ceiling floor trunc sign mod pow power
    sqrt exp ln log log10 pi random degrees radians sin cos tan asin acos atan atan2 sinh cosh tanh asinh
    acosh atanh percentile_cont percentile_disc length octet_length lower upper trim ltrim rtrim substr
    substring replace concat concat_ws format like unistr date time json jsonb json_array json_object
    jsonb_object json_array_length jsonb_array_length json_each jsonb_each jsonb_set jsonb_insert
"""

_POSTGRES = """
    array_agg bit_and bit_or bit_xor bool_and bool_or every any_value mode range_agg range_intersect_agg
    stddev stddev_pop stddev_samp variance var_pop var_samp corr covar_pop covar_samp regr_avgx regr_avgy
    regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy cbrt div gcd lcm factorial scale
    min_scale trim_scale width_bucket cot erf erfc random_normal sind cosd tand cotd asind acosd atand
    atan2d num_nulls num_nonnulls gen_random_uuid

    ascii chr btrim lpad rpad left right reverse repeat initcap casefold translate overlay position strpos
    split_part starts_with char_length character_length bit_length bit_count normalize is_normalized
    quote_ident quote_literal quote_nullable to_ascii to_hex to_bin to_oct encode decode convert_from
    convert_to md5 sha224 sha256 sha384 sha512 get_bit get_byte string_to_array string_to_table like_escape
    similar_to_escape regexp_count regexp_instr regexp_like regexp_match regexp_matches regexp_replace
    regexp_substr regexp_split_to_array regexp_split_to_table

    now clock_timestamp statement_timestamp transaction_timestamp age extract date_part date_trunc date_bin
    date_add date_subtract timezone overlaps isfinite justify_days justify_hours justify_interval make_date
    make_time make_timestamp make_timestamptz make_interval to_char to_date to_number to_timestamp

    generate_series generate_subscripts unnest cardinality array_append array_prepend array_cat array_dims
    array_fill array_length array_lower array_upper array_ndims array_position array_positions array_remove
    array_replace array_reverse array_sort array_sample array_shuffle array_to_string trim_array

    to_json to_jsonb row_to_json array_to_json json_agg jsonb_agg json_object_agg jsonb_object_agg
    json_arrayagg json_objectagg json_exists json_query json_value json_scalar json_serialize
    json_build_array jsonb_build_array json_build_object jsonb_build_object json_typeof jsonb_typeof
    json_array_elements jsonb_array_elements json_array_elements_text jsonb_array_elements_text
    json_each_text jsonb_each_text json_object_keys jsonb_object_keys json_strip_nulls jsonb_strip_nulls
    json_extract_path jsonb_extract_path json_extract_path_text jsonb_extract_path_text jsonb_set_lax
    json_to_record jsonb_to_record json_to_recordset jsonb_to_recordset jsonb_pretty jsonb_exists
    jsonb_exists_any jsonb_exists_all jsonb_contains jsonb_path_exists jsonb_path_match jsonb_path_query
    jsonb_path_query_array jsonb_path_query_first

    int4range int8range numrange daterange tsrange tstzrange isempty range_merge multirange int4multirange
    int8multirange nummultirange datemultirange tsmultirange tstzmultirange lower_inc upper_inc lower_inf
    upper_inf enum_first enum_last enum_range to_tsvector to_tsquery plainto_tsquery phraseto_tsquery
    websearch_to_tsquery ts_rank ts_rank_cd ts_headline setweight strip numnode tsvector_to_array host
    hostmask netmask network masklen set_masklen broadcast family abbrev point box circle line lseg path
    polygon area center diameter radius height width npoints text name bool int2 int4 int8 float4 float8
    numeric money bpchar timestamptz timetz cidr pg_typeof pg_size_pretty pg_column_size bernoulli system
    timeofday hashtext convert set_bit set_byte inet_same_family inet_merge ts_delete array_to_tsvector
    jsonb_path_exists_tz jsonb_path_match_tz jsonb_path_query_tz jsonb_path_query_array_tz
    jsonb_path_query_first_tz similarity word_similarity levenshtein soundex unaccent
"""

_SQLITE = """
    total group_concat median percentile ifnull iif if instr printf char unicode hex unhex quote typeof
    soundex glob likely unlikely likelihood log2 zeroblob randomblob datetime julianday strftime unixepoch
    timediff current_date current_time current_timestamp -> ->> json_extract json_type json_valid json_quote
    json_group_array json_group_object json_tree jsonb_tree json_insert json_replace json_set json_remove
    json_patch json_pretty json_error_position jsonb_array jsonb_extract jsonb_group_array
    jsonb_group_object match bm25 highlight snippet
"""

_MYSQL = """
    group_concat bit_and bit_or bit_xor std stddev stddev_pop stddev_samp variance var_pop var_samp any_value
    median if ifnull isnull nvl truncate rand log2 cot conv crc32 bin oct hex unhex bit_count uuid convert
    cast binary datetime double div xor rlike match against separator

    ascii ord chr char_length character_length bit_length lcase ucase left right mid lpad rpad repeat reverse
    space insert instr locate position substring_index field elt find_in_set strcmp soundex quote md5 sha sha1
    sha2 to_base64 from_base64 regexp_instr regexp_like regexp_replace regexp_substr inet_aton inet_ntoa
    inet6_aton inet6_ntoa bin_to_uuid uuid_to_bin

    now curdate curtime current_date sysdate utc_date utc_time utc_timestamp adddate addtime subdate subtime
    date_add date_sub datediff timediff timestampadd timestampdiff period_add period_diff date_format
    time_format str_to_date get_format to_char convert_tz extract year quarter month week day hour minute
    microsecond monthname dayname dayofmonth dayofweek dayofyear weekday weekofyear yearweek last_day makedate
    maketime from_days to_days to_seconds from_unixtime unix_timestamp sec_to_time time_to_sec

    json_extract json_unquote json_value json_query json_type json_valid json_quote json_length json_depth
    json_keys json_search json_exists json_contains json_contains_path json_overlaps json_arrayagg
    json_objectagg json_set json_insert json_replace json_remove json_merge_patch json_pretty
"""

ALLOWED: dict[Dialect, frozenset[str]] = {
    "postgres": vocabulary(_COMMON + _POSTGRES),
    "sqlite": vocabulary(_COMMON + _SQLITE),
    "mysql": vocabulary(_COMMON + _MYSQL),
}

# MySQL doesn't list its own functions. No unlisted name runs, but these are refused, not taken for mistakes.
UNSAFE: dict[Dialect, frozenset[str]] = {
    "mysql": vocabulary("""
        load_file sleep benchmark get_lock release_lock release_all_locks is_free_lock is_used_lock nextval
        setval lastval last_insert_id master_pos_wait source_pos_wait master_gtid_wait connection_id user
        current_user session_user system_user database schema version json_table
    """)
}

# Words that come before a bracket without calling anything.
SYNTAX = vocabulary("""
    all and any array as asymmetric between both by case cast cube current_time current_timestamp distinct
    else escape exists filter first for from greatest group grouping groups having ilike in is leading least
    limit localtime localtimestamp next not offset on operator or over placing range regexp repeatable
    rollup row rows second sets similar some symmetric then to trailing using values variadic when where
    zone bit char character dec decimal float interval nchar timestamp varchar varying
""")
