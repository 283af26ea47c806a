\i sql/setup.psql
\pset format unaligned
\pset tuples_only on
-- A framing fault stops the scan, whatever on_error says.
CREATE FUNCTION fault(bytes text, options text DEFAULT $$format 'osb'$$) RETURNS SETOF text
LANGUAGE sql AS $$
	CALL write_file('t.dat', hex(bytes));
	SELECT line FROM error(format('CREATE FOREIGN TABLE t (v text OPTIONS (syntax ''C'', length ''4''))
		SERVER legacy OPTIONS (filename ''/data/t.dat'', on_error ''ignore'', %s); TABLE t', options))
		AS line WHERE line NOT LIKE 'HINT%'
$$;
SELECT fault('C1C2C3C4 C1');
SELECT fault('C1C2C3C4', $$header_bytes '3', trailer_bytes '2'$$);
-- Descriptors that nobody mentioned are refused, even if the size fits.
SELECT fault('00080000 C1C2C3C4 00080000 C1C2C3C4');
SELECT fault('00140000 00080000 C1C2C3C4 00080000 C1C2C3C4');
SELECT fault('00080000 C1C2C3C4 00080000 C1C2C3', $$record_format 'rdw'$$);
SELECT fault('00080000 C1C2C3C4 0008', $$record_format 'rdw'$$);
SELECT fault('00080000 C1C2C3C4 00030000', $$record_format 'rdw'$$);
SELECT fault('00080001 C1C2C3C4', $$record_format 'rdw'$$);
SELECT fault('7FF90000 C1C2C3C4', $$record_format 'rdw'$$);
SELECT fault('000B0000 00080000 C1C2C3C4', $$record_format 'bdw'$$);
SELECT fault('00140000 00080000 C1C2C3C4', $$record_format 'bdw'$$);
-- Spanned records: a last segment alone, two firsts, and no last
SELECT fault('00060200 C1C2', $$record_format 'rdw'$$);
SELECT fault('00060100 C1C2 00060100 C3C4', $$record_format 'rdw'$$);
SELECT fault('00060100 C1C2 00060300 C3C4', $$record_format 'rdw'$$);
