\i sql/setup.psql
\pset null '(null)'
-- A header, a person, a firm, a record of blanks and a trailer, each of its own length
CALL write_file('mixed.dat', hex('
	000D0000 C8 F2F0F2F4F0F2F2F9
	00090000 D7 001C C1D5
	00090000 C6 002C 123C
	00070000 40 4040
	00060000 E3 03'));
CALL run($$CREATE FOREIGN TABLE parties (
	kind text OPTIONS (syntax 'C', length '1', match 'P, "F "'),
	id int OPTIONS (syntax 'P', length '2'),
	initials text OPTIONS (syntax 'C', length '2', only_if 'KIND=P'),
	staff int OPTIONS (syntax 'P', length '2', offset '3', only_if '"kind" = F,G'),
	branch varchar(5) OPTIONS (constant 'North'),
	record_number int,
	at numeric OPTIONS (source 'RECORD_OFFSET'),
	record_bytes bytea
) SERVER legacy OPTIONS (filename '/data/mixed.dat', record_format 'rdw')$$);
SELECT * FROM parties;
SELECT count(*) AS problems FROM obs_check('parties');
SELECT obs_decode(NULL::parties, hex('C6 002C 123C')), obs_decode(NULL::parties, hex('E3 03'));
-- Records that are left out are not judged, and a field need not be selected to be looked at.
ALTER FOREIGN TABLE parties ALTER kind OPTIONS (DROP match, match_not 'H, 0xE3, blanks');
SELECT staff FROM parties;
-- Numbers match by value, and several columns combine with AND.
ALTER FOREIGN TABLE parties ALTER id OPTIONS (match '2.0, 3');
SELECT kind, id FROM parties;
-- A date matches as a date.
CALL run($$CREATE FOREIGN TABLE headers (
	made date OPTIONS (syntax 'C', offset '1', length '8', match '2024-02-29')
) SERVER legacy OPTIONS (filename '/data/mixed.dat', record_format 'rdw')$$);
SELECT * FROM headers;
-- only_if may lean on only_if. A selector that is garbage does not make a silent NULL.
CREATE FOREIGN TABLE nested (
	a int OPTIONS (syntax 'P', length '1'),
	b boolean OPTIONS (syntax 'C', length '1', only_if 'a=1'),
	c int OPTIONS (syntax 'B', length '1', only_if 'b=true')
) SERVER legacy;
SELECT bytes, obs_decode(NULL::nested, hex(bytes))
FROM unnest(ARRAY['1F E8 07', '1C D5 07', '2C E8 07', '9B E8 07']) AS bytes;
CALL write_file('nested.dat', hex('40 E8 07'));
CALL run($$ALTER FOREIGN TABLE nested OPTIONS (filename '/data/nested.dat')$$);
SELECT error('SELECT c FROM nested');
-- Short records
CALL write_file('short.dat', convert_to(E'ABCD12xy\nAB\n\nABCD12x\nABCD1\n', 'LATIN1'));
CALL run($$CREATE FOREIGN TABLE short (
	a text OPTIONS (syntax 'C', length '4'),
	n int OPTIONS (syntax 'zoned', length '2'),
	b char(2) OPTIONS (syntax 'C', length '2')
) SERVER legacy OPTIONS (filename '/data/short.dat', record_format 'lines', ccsid '819')$$);
SELECT * FROM short LIMIT 4;
SELECT error('TABLE short');
ALTER FOREIGN TABLE short OPTIONS (short_records 'error');
SELECT error('SELECT count(*) FROM short');
ALTER FOREIGN TABLE short ALTER a OPTIONS (match 'blanks');
ALTER FOREIGN TABLE short OPTIONS (SET short_records 'null');
SELECT * FROM short;
-- Counted text is whole as long as the cut comes after what it counts.
CREATE FOREIGN TABLE counted (v text OPTIONS (syntax 'varchar', length '9')) SERVER legacy
	OPTIONS (record_format 'rdw', short_records 'null');
SELECT obs_decode(NULL::counted, hex('0002 C1C2'));
SELECT error($$SELECT obs_decode(NULL::counted, hex('0003 C1C2'))$$);
