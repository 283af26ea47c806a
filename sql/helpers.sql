\i sql/setup.psql
-- The other files are only as good as these helpers.
CALL write_file('three.dat', hex('00 5C
                                  FF'));
SELECT read_file('three.dat'), hide_path(file_path('three.dat'));
SELECT error('SELECT 1');
CREATE FUNCTION fail(file text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
	RAISE data_exception USING MESSAGE = 'bad ' || file, HINT = 'Mend it.',
		DETAIL = format('It has %s bytes.', (pg_stat_file(file)).size);
END $$;
SELECT error($$SELECT fail('/data/three.dat')$$);
SELECT error_code('SELECT 1 / 0');
