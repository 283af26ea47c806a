/*
 * fuzz_dspffd.c
 *		A DSPFFD outfile as CSV.
 */
#include "layout.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	check_parser(obs_dspffd_parse, (ObsImport){.long_names = size % 2 == 0}, (Input){data, size});
	return 0;
}
