
CREATE FUNCTION obs_probe(filename text)
RETURNS TABLE (rank integer, options text, confidence text, evidence text)
AS 'MODULE_PATHNAME' LANGUAGE C STRICT VOLATILE PARALLEL RESTRICTED ROWS 1;
