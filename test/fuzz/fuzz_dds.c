/*
 * fuzz_dds.c
 *		DDS, with references.
 */
#include "layout.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	check_parser(obs_dds_parse, (ObsImport){0}, (Input){data, size});
	return 0;
}
