
CREATE FUNCTION obs_ddl(kind text, layout text, server name, options jsonb DEFAULT '{}')
RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE C STRICT STABLE PARALLEL SAFE;
