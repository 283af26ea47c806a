/*
 * fuzz_copybook.c
 *		COBOL copybooks. The input's first line is the option redefines, with "!" for odo 'fixed'.
 */
#include "layout.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	Input input = {data, size};
	char *options = take_line(&input);
	bool odo_fixed = options[0] == '!';
	const char *redefines = options + odo_fixed;

	check_parser(obs_copybook_parse,
				 (ObsImport){.redefines = *redefines ? redefines : NULL, .odo_fixed = odo_fixed},
				 input);
	free(options);
	return 0;
}
