\echo Use "CREATE EXTENSION obs_fdw" to load this file. \quit

CREATE FUNCTION obs_fdw_handler() RETURNS fdw_handler
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FUNCTION obs_fdw_validator(text[], oid) RETURNS void
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FOREIGN DATA WRAPPER obs_fdw HANDLER obs_fdw_handler VALIDATOR obs_fdw_validator;

CREATE FUNCTION obs_version() RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;

CREATE FUNCTION obs_layout(regclass)
RETURNS TABLE (column_name text, syntax text, field_offset integer, field_length integer,
               decimals integer, null_equivalent text)
AS 'MODULE_PATHNAME' LANGUAGE C STRICT STABLE;

CREATE FUNCTION obs_check(regclass)
RETURNS TABLE (file_name text, record_number bigint, record_offset bigint, column_name text,
               bytes bytea, problem text)
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FUNCTION obs_inspect(regclass, record_number bigint)
RETURNS TABLE (column_name text, field_offset integer, bytes bytea, value text, problem text)
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FUNCTION obs_inspect(regclass, record_number bigint, file_name text)
RETURNS TABLE (column_name text, field_offset integer, bytes bytea, value text, problem text)
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

-- Not STRICT, since the first argument is NULL::table.
CREATE FUNCTION obs_decode(anyelement, bytea) RETURNS anyelement
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL RESTRICTED;
