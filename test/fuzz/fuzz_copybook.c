/*
 * fuzz_copybook.c
 *		COBOL copybooks. The input's first line has the options. It may begin with "!" for odo
 *		'fixed', and then "," for decimal_point 'comma'. After that come, with "|" between them, the
 *		options redefines, replacing and type_field, and the names of the record types.
 */
#include "layout.h"

#define MOST_TYPES 4

/* NULL if the option is empty, or there is none left. */
static const char *
take_option(char **rest)
{
	const char *option = strsep(rest, "|");

	return option != NULL && *option != '\0' ? option : NULL;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	Input input = {data, size};
	char *options = take_line(&input);
	const char *types[MOST_TYPES];
	ObsImport import = {.odo_fixed = options[0] == '!', .record_types = types};

	import.decimal_comma = options[import.odo_fixed] == ',';

	char *rest = options + import.odo_fixed + import.decimal_comma;

	import.redefines = take_option(&rest);
	import.replacing = take_option(&rest);
	import.type_field = take_option(&rest);
	while (import.type_field != NULL && import.record_type_count < MOST_TYPES &&
		   (types[import.record_type_count] = take_option(&rest)) != NULL)
		import.record_type_count++;

	check_parser(obs_copybook_parse, import, input);
	free(options);
	return 0;
}
