\i sql/setup.psql
\pset null '(null)'
-- Two dimensions, with a gap after each row, and a null-equivalent among the elements
CREATE FOREIGN TABLE grid (
	cells numeric(3,1)[] OPTIONS (syntax 'P', length '2', occurs '2, 3', stride '7, 2'),
	after text OPTIONS (syntax 'C', length '1')
) SERVER legacy;
SELECT (obs_decode(NULL::grid, hex('001C 002C 003C FF 004D 999B 006C E9'))).*;
-- One group of two arrays after a filler, then a second group with its count, then a last field
CALL write_file('orders.dat', hex('
	00140000 03 FFC11C FFC22C FFC33C 02 0708 40 E9 FF
	000C0000 01 FFC11C 01 07 40 E9
	00080000 00 00 40 E9'));
CALL run($$CREATE FOREIGN TABLE orders (
	n int OPTIONS (syntax 'B', length '1'),
	items text[] OPTIONS (syntax 'C', length '1', offset '2', occurs '3', stride '3', depending_on 'n'),
	amounts int[] OPTIONS (syntax 'P', length '1', offset '3', occurs '3', stride '3', depending_on 'n'),
	m int OPTIONS (syntax 'B', length '1'),
	codes int[] OPTIONS (syntax 'B', length '1', occurs '2', depending_on 'M'),
	last text OPTIONS (syntax 'C', length '1', offset '14')
) SERVER legacy OPTIONS (filename '/data/orders.dat', record_format 'rdw', record_length '16')$$);
SELECT * FROM orders;
SELECT last FROM orders WHERE last = 'Z' AND m < 2;
SELECT column_name, field_offset, bytes FROM obs_inspect('orders', 2);
-- With odo 'fixed' nothing moves, and elements past the count are not judged.
ALTER FOREIGN TABLE orders OPTIONS (odo 'fixed');
SELECT (obs_decode(NULL::orders, hex('01 FFC11C FFFFFF FFFFFF 00 FFFF 40 E9'))).*;
ALTER FOREIGN TABLE orders OPTIONS (SET odo 'shift');
-- A count that is too large or NULL leaves later fields no place. A record must hold its elements.
CALL write_file('orders.dat', hex('
	00080000 04 00 40 E9
	00080000 80 00 40 E9
	00080000 02 FFC11C
	000C0000 01 FFC140 01 07 40 E9'));
SELECT record_number, column_name, bytes, split_part(problem, '. ', 1) AS problem
FROM obs_check('orders');
-- Elements past the end of a short record are NULL, and so is an array that is wholly past it.
CREATE DOMAIN digit AS int CHECK (VALUE < 10);
CREATE DOMAIN digits AS digit[] CHECK (VALUE[1] > 0);
CREATE FOREIGN TABLE tail (v digits OPTIONS (syntax 'B', length '1', occurs '3', offset '1'))
	SERVER legacy OPTIONS (record_format 'rdw', short_records 'null');
SELECT obs_decode(NULL::tail, hex('FF 01 02')), obs_decode(NULL::tail, hex('FF'));
-- Domains hold for the elements and for the array.
SELECT error($$SELECT obs_decode(NULL::tail, hex('FF 01 0A'))$$);
SELECT error($$SELECT obs_decode(NULL::tail, hex('FF 00 01'))$$);
