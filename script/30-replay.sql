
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
