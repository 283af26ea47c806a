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

CREATE FUNCTION obs_probe(filename text)
RETURNS TABLE (rank integer, options text, confidence text, evidence text)
AS 'MODULE_PATHNAME' LANGUAGE C STRICT VOLATILE PARALLEL RESTRICTED ROWS 1;

CREATE FUNCTION obs_journal_changes(
    journal anyelement,
    committed_only boolean DEFAULT true,
    OUT operation text,
    OUT entry_type text,
    OUT sequence numeric,
    OUT commit_sequence numeric,
    OUT changed_at timestamp,
    OUT user_name text,
    OUT job text,
    OUT program text,
    OUT library text,
    OUT member text,
    OUT rrn bigint,
    OUT before anyelement,
    OUT after anyelement,
    OUT changed_columns text[])
RETURNS SETOF record
AS 'MODULE_PATHNAME' LANGUAGE C;

CREATE FUNCTION obs_journal_apply(
    journal regclass,
    target regclass,
    key text[] DEFAULT NULL,
    rrn_column text DEFAULT NULL,
    after_position text DEFAULT NULL,
    until timestamp DEFAULT NULL,
    committed_only boolean DEFAULT true,
    assume_not_null boolean DEFAULT false,
    OUT inserted bigint,
    OUT updated bigint,
    OUT deleted bigint,
    OUT last_position text,
    OUT restart_sequence numeric)
AS 'MODULE_PATHNAME' LANGUAGE C;

CREATE FUNCTION obs_journal_remove(
    journal regclass,
    target regclass,
    since timestamp,
    key text[] DEFAULT NULL,
    rrn_column text DEFAULT NULL,
    through_position text DEFAULT NULL,
    assume_not_null boolean DEFAULT false,
    OUT inserted bigint,
    OUT updated bigint,
    OUT deleted bigint)
AS 'MODULE_PATHNAME' LANGUAGE C;

CREATE FUNCTION obs_ddl(kind text, layout text, server name, options jsonb DEFAULT '{}')
RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE C STRICT STABLE PARALLEL SAFE;
