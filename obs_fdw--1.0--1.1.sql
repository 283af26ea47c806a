-- CREATE EXTENSION runs obs_fdw--1.0.sql and then this script, so an updated extension is the same
-- as a new one. The objects of 1.0 stay as they are, since users' views depend on them.
\echo Use "ALTER EXTENSION obs_fdw UPDATE" to load this file. \quit

-- To find out whether a pattern of the option columns fits, it may need a subtransaction.
ALTER FUNCTION obs_ddl(text, text, name, jsonb) PARALLEL UNSAFE;

CREATE PROCEDURE obs_migrate(
    source regnamespace,
    target regnamespace,
    tables text[] DEFAULT NULL,
    workers integer DEFAULT 0,
    reject_limit bigint DEFAULT 0,
    reload text[] DEFAULT '{}')
AS 'MODULE_PATHNAME' LANGUAGE C;

CREATE FUNCTION obs_profile(regclass)
RETURNS TABLE (column_name text, field_offset integer, filled bigint, nulls bigint, bad bigint,
               minimum text, maximum text, total numeric, advice text, rule text)
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FUNCTION obs_reconcile(source regclass, target regclass)
RETURNS TABLE (column_name text, source_count bigint, target_count bigint, source_total numeric,
               target_total numeric, agrees boolean)
AS 'MODULE_PATHNAME' LANGUAGE C STRICT;

CREATE FUNCTION obs_diff(source regclass, target regclass, key text[] DEFAULT NULL)
RETURNS TABLE (difference text, key jsonb, column_name text, source_value text, target_value text)
AS 'MODULE_PATHNAME' LANGUAGE C;

CREATE FUNCTION obs_cards(regclass) RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE C STRICT STABLE;

CREATE FUNCTION obs_sort_key(anyelement) RETURNS bytea
AS 'MODULE_PATHNAME' LANGUAGE C STRICT STABLE PARALLEL SAFE;

CREATE FUNCTION obs_journal_sync(
    journals regnamespace,
    target regnamespace,
    until timestamp DEFAULT NULL,
    accept text[] DEFAULT '{}',
    create_missing boolean DEFAULT false,
    assume_not_null boolean DEFAULT false)
RETURNS TABLE (table_name text, inserted bigint, updated bigint, deleted bigint,
               last_position text, restart_sequence numeric, restart_at timestamp)
AS 'MODULE_PATHNAME' LANGUAGE C;

CREATE FUNCTION obs_journal_audit(journals regnamespace, after_position text DEFAULT NULL)
RETURNS TABLE (commit_position text, sequence numeric, changed_at timestamp, user_name text,
               job text, program text, table_name text, member text, rrn bigint, operation text,
               key jsonb, column_name text, old_value text, new_value text, problem text)
AS 'MODULE_PATHNAME' LANGUAGE C;
