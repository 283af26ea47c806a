/*
 * decimal.c
 *		Written numbers as exact decimals, and those as integers.
 */
#include <stdio.h>
#include <string.h>

#include "core/codec/decimal.h"

static int failures = 0;

static void
expect(bool holds, const char *what)
{
	if (!holds)
		fprintf(stderr, "wrong result for \"%s\"\n", what);
	failures += !holds;
}

/* "plain" is NULL for text that is no number. */
static void
check_written(const char *written, int decimals, const char *plain)
{
	ObsDecimal value;
	char text[OBS_DECIMAL_MAX_DIGITS];
	bool parsed = obs_decimal_parse(written, strlen(written), decimals, &value) == OBS_OK;

	if (parsed)
		text[obs_decimal_format(&value, text)] = '\0';
	expect(plain == NULL ? !parsed : parsed && strcmp(text, plain) == 0, written);
}

static void
check_integer(const char *written, int scale, ObsStatus status, int64_t number)
{
	ObsDecimal value;
	int64_t result = 0;

	expect(obs_decimal_parse(written, strlen(written), 0, &value) == OBS_OK &&
			   obs_decimal_to_int64(&value, scale, &result) == status &&
			   (status == OBS_OUT_OF_RANGE || result == number),
		   written);
}

int
main(void)
{
	static const char *const ambiguous[] = {"1,23", "1234,567", "1.2,345", ",123", "1 2",
											"-1-",	"+1CR",		"1.2.3",   "-",	   ".",
											"***",	".**",		"*.*5",	   "1.*"};

	check_written("-1,234.50", 0, "-1234.50");
	check_written(" 12.5-", 0, "-12.5");
	check_written("12.50CR", 0, "-12.50");
	check_written("$**12.00DB", 0, "-12.00");
	check_written("-0.00", 0, "0.00");
	check_written("*****.**", 0, "0.00");
	check_written("5", 3, "0.005");
	check_written("5", -2, "500");
	check_written("5.", 3, "5");
	for (size_t i = 0; i < sizeof(ambiguous) / sizeof(ambiguous[0]); i++)
		check_written(ambiguous[i], 0, NULL);

	check_integer("9223372036854775807", 0, OBS_OK, INT64_MAX);
	check_integer("9223372036854775808", 0, OBS_OUT_OF_RANGE, 0);
	check_integer("-92233720368547758.08", 2, OBS_OK, INT64_MIN);
	check_integer("-92233720368547758.09", 2, OBS_OUT_OF_RANGE, 0);
	check_integer("1.50", 1, OBS_OK, 15);
	check_integer("1.55", 1, OBS_WOULD_ROUND, 15);
	check_integer("-1.55", 1, OBS_WOULD_ROUND, -16);
	check_integer("1200", -2, OBS_OK, 12);
	return failures != 0;
}
