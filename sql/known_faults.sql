\i sql/setup.psql
-- Small inputs of the kinds that have broken other readers.
CREATE FUNCTION read(type text, options text, bytes text, more text DEFAULT 'format ''osb''')
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	result text;
BEGIN
	CALL write_file('one.dat', hex(bytes));
	CALL run(format('CREATE FOREIGN TABLE one (v %s OPTIONS (%s)) SERVER legacy
		OPTIONS (filename ''/data/one.dat'', %s)', type, options, more));
	SELECT string_agg(coalesce(v::text, 'NULL'), ', ') INTO result FROM one;
	DROP FOREIGN TABLE one;
	RETURN result;
EXCEPTION WHEN data_exception THEN
	RETURN 'error: ' || SQLERRM;
END $$;
\pset format unaligned
\pset tuples_only on
-- Hex float exponents
SELECT read('real', $$syntax 'F', length '4'$$, '42640000 C276A000');
-- A scale beyond the digits, and a negative one
SELECT read('numeric', $$syntax 'P', length '2', decimals '5'$$, '123D');
SELECT read('numeric', $$syntax 'P', length '2', decimals '-3'$$, '123C');
-- ASCII overpunch
SELECT read('numeric(4,1)', $$syntax 'zoned', length '4', ccsid '819'$$, '3030307B 3132337D');
-- A blank decimal is not zero unless the user says so
SELECT read('int', $$syntax 'zoned', length '4'$$, '40404040');
SELECT read('int', $$syntax 'zoned', length '4', blank_decimal 'null'$$, '40404040');
SELECT read('int', $$syntax 'zoned', length '4', blank_decimal 'zero'$$, '40404040');
-- Leading blanks
SELECT read('int', $$syntax 'zoned', length '4'$$, '4040F1F4');
SELECT read('int', $$syntax 'zoned', length '4', strict_decimals 'true'$$, '4040F1F4');
-- A blank binary field is a number
SELECT read('int', $$syntax 'B', length '2'$$, '4040');
SELECT read('int', $$syntax 'B', length '2', null_equivalent 'blanks'$$, '4040');
-- An RDW counts itself, and no record is lost at the end of a block
SELECT read('text', $$syntax 'C', length '2'$$, '00060000 C1C2 00060000 C3C4', $$record_format 'rdw'$$);
SELECT read('text', $$syntax 'C', length '2'$$,
	'00100000 00060000 C1C2 00060000 C3C4 000A0000 00060000 C5C6', $$record_format 'bdw'$$);
-- The broken bar and the bar; Japanese text; a column's own CCSID
SELECT read('text', $$syntax 'C', length '2'$$, '6A4F') = U&'\00A6\007C';
SELECT read('text', $$syntax 'C', length '8'$$, 'C1 0E 4562 4566 0F F1', $$ccsid '930'$$);
SELECT read('text', $$syntax 'C', length '2', ccsid '1208'$$, 'C3A4', $$ccsid '273'$$);
-- No sign nibble
SELECT read('int', $$syntax 'bcd', length '2'$$, '1234');
SELECT read('int', $$syntax 'P', length '2'$$, '1234');
-- 00125C after a text-mode transfer
SELECT read('int', $$syntax 'P', length '3'$$, '00122A');
SELECT read('int', $$syntax 'P', length '3'$$, '00122A', $$strict_decimals 'true'$$);
-- A date that is not in ISO form
SELECT read('date', $$syntax 'C', length '10', datetime_format '*EUR'$$, 'F0F34BF1F24BF2F0F2F0');
-- The count of a vargraphic is of characters
SELECT read('text', $$syntax 'vargraphic', length '8'$$, '0002 0041 0042 FFFF');
-- No descriptors after all
CALL write_file('plain.dat', hex('F0F0F0F8 C1C2C3C4'));
CALL run($$CREATE FOREIGN TABLE t (v text OPTIONS (syntax 'C', length '4')) SERVER legacy
	OPTIONS (filename '/data/plain.dat', record_format 'bdw')$$);
SELECT error('SELECT * FROM t');
