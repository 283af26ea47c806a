\i sql/setup.psql
\pset null '(null)'
-- Good; a blank amount; two bad fields; too short; too long; good
CALL write_file('bad.dat', hex('
	00090000 0001 012C E8
	00090000 0002 4040 D5
	00090000 0003 FFFF E7
	00060000 0004
	000A0000 0005 012C E8 40
	00090000 0006 999B 40'));
CALL run($$CREATE FOREIGN TABLE t (
	id int OPTIONS (syntax 'B', length '2'),
	amount numeric(3,1) OPTIONS (syntax 'P', length '2'),
	open boolean OPTIONS (syntax 'C', length '1')
) SERVER legacy OPTIONS (filename '/data/bad.dat', record_format 'rdw')$$);
-- stop: a fault is raised when its row is due, and only for a field that is needed.
SELECT * FROM t LIMIT 1;
SELECT error('TABLE t');
SELECT id FROM t LIMIT 3;
SELECT error('SELECT id FROM t');
-- Finding out
\x on
SELECT hide_path(file_name), record_number, record_offset, column_name, bytes, problem
FROM obs_check('t');
\x off
SELECT * FROM obs_inspect('t', 1);
SELECT column_name, bytes, value, left(problem, 45) AS problem FROM obs_inspect('t', 4);
SELECT * FROM obs_inspect('t', 7);
SELECT * FROM obs_layout('t');
-- ignore: the rows and the count are the same whatever the query needs.
ALTER FOREIGN TABLE t OPTIONS (on_error 'ignore');
SELECT * FROM t;
SELECT count(*) FROM t WHERE id = 1;
SELECT (SELECT count(*) FROM t WHERE id > n) FROM generate_series(0, 1) AS n;
-- set_null
ALTER FOREIGN TABLE t OPTIONS (SET on_error 'set_null', log_verbosity 'verbose');
SELECT * FROM t;
ALTER FOREIGN TABLE t OPTIONS (SET log_verbosity 'silent', reject_limit '4');
SELECT count(*) FROM t;
ALTER FOREIGN TABLE t OPTIONS (SET reject_limit '3');
SELECT error('TABLE t');
ALTER FOREIGN TABLE t ALTER amount SET NOT NULL;
SELECT error('SELECT id FROM t');
-- NOT NULL, domains and input functions make bad fields like any other.
CREATE TYPE colour AS ENUM ('R', 'G');
CREATE DOMAIN positive AS int NOT NULL CHECK (VALUE > 0);
CALL write_file('typed.dat', hex('01 D9 01  80 D9 01  01 C2 01  01 D9 00  01 D9 80  02 C7 02'));
CALL run($$CREATE FOREIGN TABLE typed (
	a int OPTIONS (syntax 'B', length '1') NOT NULL,
	b colour OPTIONS (syntax 'C', length '1'),
	c positive OPTIONS (syntax 'B', length '1')
) SERVER legacy OPTIONS (filename '/data/typed.dat')$$);
SELECT error('SELECT a FROM typed');
SELECT error('SELECT c FROM typed');
SELECT error_code('SELECT b FROM typed');
SELECT record_number, column_name, split_part(problem, '. ', 1) AS problem FROM obs_check('typed');
ALTER FOREIGN TABLE typed OPTIONS (on_error 'ignore');
SELECT * FROM typed;
-- Records are numbered in each file, so obs_inspect needs to be told which.
CALL write_file('typed.two', hex('09 C7 09'));
CALL run($$ALTER FOREIGN TABLE typed OPTIONS (SET filename '/data/typed.*')$$);
SELECT error($$SELECT obs_inspect('typed', 1)$$);
SELECT error($$SELECT obs_inspect('typed', 1, '/data/bad.dat')$$);
SELECT column_name, value FROM obs_inspect('typed', 1, file_path('typed.two'));
-- The functions take only our tables.
CREATE TABLE heap ();
SELECT error($$SELECT obs_check('heap')$$);
SELECT error($$SELECT obs_decode(1, '')$$);
SELECT obs_decode(NULL::t, NULL);
