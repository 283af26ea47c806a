\i sql/setup.psql
\pset format unaligned
\pset tuples_only on
-- What is wrong with a definition is found before any record is read.
CREATE FUNCTION fault(columns text, options text DEFAULT $$format 'osb'$$) RETURNS SETOF text
LANGUAGE sql AS $$
	SELECT error(format('CREATE FOREIGN TABLE t (%s) SERVER legacy OPTIONS (%s); EXPLAIN TABLE t',
		columns, options))
$$;
-- Types
SELECT fault($$v bytea OPTIONS (syntax 'P', length '3')$$);
SELECT fault($$v int OPTIONS (syntax 'F', length '4')$$);
SELECT fault($$v int[] OPTIONS (syntax 'B', length '4')$$);
SELECT fault($$v int OPTIONS (syntax 'B', length '4', occurs '2')$$);
SELECT fault($$v date OPTIONS (syntax 'B', length '4')$$, $$format 'plain'$$);
SELECT fault($$v date OPTIONS (syntax 'C', length '14', datetime_format 'YYYYMMDDHHMISS')$$);
SELECT fault($$v time OPTIONS (syntax 'C', length '8', datetime_format '*MDY')$$);
SELECT fault($$v text OPTIONS (syntax 'C', length '8', datetime_format '*MDY')$$);
SELECT fault($$v numeric(5,1) OPTIONS (syntax 'P', length '3', decimals '2')$$);
SELECT fault($$v int OPTIONS (syntax 'P', length '3', decimals '2')$$);
SELECT fault($$v real OPTIONS (syntax 'F', length '4', decimals '2')$$);
SELECT fault($$v numeric(90,70) OPTIONS (syntax 'P', length '3')$$);
-- Lengths, signs and CCSIDs
SELECT fault($$v int OPTIONS (syntax 'B')$$);
SELECT fault($$v int OPTIONS (syntax 'B', length '17')$$);
SELECT fault($$v real OPTIONS (syntax 'F', length '16', float_format 'ieee')$$);
SELECT fault($$v text OPTIONS (syntax 'UN', length '3')$$);
SELECT fault($$v text OPTIONS (syntax 'UN', length '2', ccsid '37')$$);
SELECT fault($$v text OPTIONS (syntax 'graphic', length '2', ccsid '37')$$);
SELECT fault($$v int OPTIONS (syntax 'zoned', length '2')$$, $$ccsid '1200'$$);
SELECT fault($$v int OPTIONS (syntax 'P', length '2', sign 'leading')$$);
SELECT fault($$v text OPTIONS (syntax 'C', length '2', offset '1048575')$$);
-- Values that the field could never hold
SELECT fault($$v int OPTIONS (syntax 'zoned', length '2', null_equivalent 'lowest')$$);
SELECT fault($$v int OPTIONS (syntax 'P', length '3', null_equivalent '0x000F')$$);
SELECT fault($$v numeric(5,2) OPTIONS (syntax 'P', length '3', null_equivalent '99999')$$);
SELECT fault($$v int OPTIONS (syntax 'B', length '2', null_equivalent '32768')$$);
SELECT fault($$v real OPTIONS (syntax 'F', length '4', null_equivalent '0.1')$$);
SELECT fault($$v numeric(3,1) OPTIONS (constant '1.25')$$);
-- Sources
SELECT fault($$v int$$);
SELECT fault($$v int OPTIONS (source 'joseqn')$$);
SELECT fault($$file_name int$$);
SELECT fault($$record_number int OPTIONS (length '4')$$);
SELECT fault($$v int OPTIONS (syntax 'B', length '4', source 'record_number')$$);
SELECT fault($$v int OPTIONS (syntax 'B', length '4', field_number '1')$$);
-- The record
SELECT fault($$record_number int$$);
SELECT fault($$v int OPTIONS (syntax 'B', length '4', match '1')$$);
SELECT fault($$v int OPTIONS (syntax 'B', length '4')$$, $$record_length '3'$$);
SELECT fault($$v int OPTIONS (syntax 'P', length '4')$$, $$record_format 'lines'$$);
SELECT fault($$record_bytes bytea$$, $$record_format 'lines', ccsid '1200'$$);
SELECT fault($$v int OPTIONS (syntax 'B', length '4')$$, $$object 'ORDERS'$$);
-- Columns that lean on others
SELECT fault($$v int OPTIONS (syntax 'B', length '4', only_if 'kind=1')$$);
SELECT fault($$v int OPTIONS (syntax 'B', length '4', only_if 'v=1')$$);
SELECT fault($$a int OPTIONS (syntax 'B', length '4', only_if 'b=1'),
	b int OPTIONS (syntax 'B', length '4', only_if 'a=1')$$);
SELECT fault($$v int OPTIONS (syntax 'B', length '4', stride '4')$$);
SELECT fault($$v int[] OPTIONS (syntax 'B', length '4', occurs '2', stride '3')$$);
SELECT fault($$v int[] OPTIONS (syntax 'B', length '4', occurs '2,2', stride '8')$$);
SELECT fault($$v int[] OPTIONS (syntax 'B', length '4', occurs '1000,1000')$$);
SELECT fault($$v int[] OPTIONS (syntax 'B', length '4', occurs '2', match '1')$$);
SELECT fault($$n text OPTIONS (syntax 'C', length '1'),
	v int[] OPTIONS (syntax 'B', length '1', occurs '2', depending_on 'n')$$);
SELECT fault($$v int[] OPTIONS (syntax 'B', length '1', occurs '2', depending_on 'n'),
	n int OPTIONS (syntax 'B', length '1')$$);
SELECT fault($$n int OPTIONS (syntax 'B', length '1'),
	a int[] OPTIONS (syntax 'B', length '1', occurs '2', stride '2', depending_on 'n'),
	b int[] OPTIONS (syntax 'B', length '1', occurs '3', stride '2', depending_on 'n', offset '2')$$);
SELECT fault($$m int OPTIONS (syntax 'B', length '1'), n int OPTIONS (syntax 'B', length '1'),
	a int[] OPTIONS (syntax 'B', length '1', occurs '2', depending_on 'm'),
	b int[] OPTIONS (syntax 'B', length '1', occurs '2', depending_on 'n', offset '2')$$);
-- A dropped column never shifts a read.
CALL write_file('three.dat', hex('01 02 03'));
CALL run($$CREATE FOREIGN TABLE three (a int OPTIONS (syntax 'B', length '1'),
	b int OPTIONS (syntax 'B', length '1'), c int OPTIONS (syntax 'B', length '1'))
	SERVER legacy OPTIONS (filename '/data/three.dat')$$);
ALTER FOREIGN TABLE three DROP b;
SELECT error('TABLE three');
ALTER FOREIGN TABLE three ALTER c OPTIONS (offset '2');
SELECT error('TABLE three');
ALTER FOREIGN TABLE three OPTIONS (record_length '3');
SELECT *, three, obs_decode(NULL::three, hex('040506')) FROM three;
