/*
 * fuzz_copybook.c
 *		COBOL copybooks. The input's first line is the option redefines, after "!" for odo 'fixed'
 *		and then "," for decimal_point 'comma'.
 */
#include "layout.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	Input input = {data, size};
	char *options = take_line(&input);
	bool odo_fixed = options[0] == '!';
	bool decimal_comma = options[odo_fixed] == ',';
	const char *redefines = options + odo_fixed + decimal_comma;

	check_parser(obs_copybook_parse,
				 (ObsImport){.redefines = *redefines ? redefines : NULL,
							 .odo_fixed = odo_fixed,
							 .decimal_comma = decimal_comma},
				 input);
	free(options);
	return 0;
}
