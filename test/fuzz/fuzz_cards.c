/*
 * fuzz_cards.c
 *		OSB control cards.
 */
#include "layout.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	check_parser(obs_cards_parse, (ObsImport){0}, (Input){data, size});
	return 0;
}
