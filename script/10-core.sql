\echo Use "CREATE EXTENSION obs_fdw" to load this file. \quit

CREATE FUNCTION obs_version() RETURNS text
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL SAFE;
