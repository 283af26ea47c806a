\i sql/setup.psql
\pset format unaligned
\pset tuples_only on
CREATE FOREIGN TABLE t (v int OPTIONS (syntax ' *Packed ', length ' 3')) SERVER legacy
	OPTIONS (format 'OBS', ccsid 'IBM-037', strict_decimals ' Off ');
SELECT * FROM obs_layout('t');
-- Names
SELECT error($$ALTER FOREIGN TABLE t OPTIONS (record_lenght '4')$$);
SELECT error($$ALTER FOREIGN TABLE t OPTIONS (syntax 'B')$$);
SELECT error($$ALTER FOREIGN TABLE t ALTER v OPTIONS (decimal '2')$$);
SELECT error($$ALTER SERVER legacy OPTIONS (filename '/x')$$);
SELECT error($$CREATE USER MAPPING FOR PUBLIC SERVER legacy OPTIONS (ccsid '37')$$);
-- Values
SELECT error(format('ALTER FOREIGN TABLE t OPTIONS (%s)', option)) FROM unnest(ARRAY[
	$$filename 'relative.dat'$$, $$record_format 'vb'$$, $$record_length '1048577'$$,
	$$record_length '4x'$$, $$rdw_includes_self 'maybe'$$, $$SET ccsid 'ebcdic'$$,
	$$SET ccsid '12345'$$, $$SET ccsid '65535'$$]) AS option;
SELECT error(format('ALTER FOREIGN TABLE t ALTER v OPTIONS (%s)', option)) FROM unnest(ARRAY[
	$$SET syntax 'comp-3'$$, $$decimals '64'$$, $$null_equivalent 'low'$$,
	$$null_equivalent 'novalue, 0'$$, $$match 'a,,b'$$, $$match '"a'$$, $$only_if 'kind'$$,
	$$occurs '1,1,1,1,1,1,1'$$, $$datetime_format 'YYYY-DD'$$, $$datetime_format 'HHMMSS'$$,
	$$datetime_format 'YYYYQ'$$, $$datetime_format 'YYYYMMDDHHMMSS'$$]) AS option;
-- A server's options are defaults for its tables, and a table's for its columns.
CREATE SERVER ascii FOREIGN DATA WRAPPER obs_fdw OPTIONS (ccsid '819', byte_order 'little');
CREATE FOREIGN TABLE inherits (
	a text OPTIONS (syntax 'C', length '1'),
	b text OPTIONS (syntax 'C', length '1', ccsid '37'),
	n int OPTIONS (syntax 'B', length '2')
) SERVER ascii OPTIONS (byte_order 'big');
SELECT obs_decode(NULL::inherits, hex('41 C2 0001'));
-- A table with no file is only a layout.
SELECT error('SELECT * FROM inherits');
