/*
 * length_prefix.c
 *		Whether each record of a file holds its own length, in a field near its start.
 *
 * Each usual form of such a field is tried at each of the first offsets, counting either the whole
 * record or what follows the field. The form that leads through the most records is taken.
 */
#include "core/codec/number.h"
#include "core/detect/length_prefix.h"
#include "core/frame/framer.h"

#define LAST_OFFSET 16

/* Any two bytes are a number, so fewer records than this prove little. */
#define MANY_RECORDS 32
#define FEW_RECORDS 4

typedef struct Form
{
	const char *options;
	ObsNumberDecoder decode;
	ObsNumberForm form;
	int lengths[4]; /* ends at the first 0; the longer first, since its end is a shorter one too */
} Form;

static const Form forms[] = {
	{"syntax 'B'", obs_binary_decode, {0}, {4, 2}},
	{"syntax 'B', byte_order 'little'", obs_binary_decode, {.little_endian = true}, {4, 2}},
	{"syntax 'zoned'", obs_zoned_decode, {.strict = true, .ebcdic = true}, {5, 4, 3, 2}},
	{"syntax 'zoned', ccsid '819'", obs_zoned_decode, {.strict = true}, {5, 4, 3, 2}},
	{"syntax 'P'", obs_packed_decode, {.strict = true}, {3, 2}},
};

/*
 * Fills in the counts of "prefix". False if a length is not valid, or the last misses the file's
 * end.
 */
static bool
follow(const ObsSample *sample, const Form *form, ObsLengthPrefix *prefix)
{
	int64_t total = obs_sample_total(sample);
	size_t field_end = (size_t) prefix->offset + (size_t) prefix->length;
	size_t at = 0;

	while (at + field_end <= sample->length)
	{
		ObsDecimal number;
		int64_t length;

		if (form->decode(sample->data + at + prefix->offset, prefix->length, &form->form,
						 &number) != OBS_OK ||
			obs_decimal_to_int64(&number, 0, &length) != OBS_OK)
			return false;
		length += prefix->adjust;
		if (length <= (int64_t) field_end || length > OBS_MAX_BLOCK_LENGTH)
			return false;
		if (prefix->records++ == 0 || length < prefix->shortest)
			prefix->shortest = (int) length;
		if (length > prefix->longest)
			prefix->longest = (int) length;
		at += (size_t) length;
	}
	if (total == (int64_t) sample->length)
		return at == sample->length && prefix->records >= FEW_RECORDS;
	return prefix->records >= MANY_RECORDS;
}

bool
obs_sniff_length_prefix(const ObsSample *sample, ObsLengthPrefix *found)
{
	*found = (ObsLengthPrefix){0};
	for (int offset = 0; offset <= LAST_OFFSET; offset++)
		for (const Form *form = forms; form < forms + sizeof(forms) / sizeof(forms[0]); form++)
			for (int i = 0; i < 2 * 4 && form->lengths[i / 2] != 0; i++)
			{
				int length = form->lengths[i / 2];
				ObsLengthPrefix tried = {form->options, offset, length,
										 i % 2 ? offset + length : 0};

				if (follow(sample, form, &tried) && tried.shortest < tried.longest &&
					tried.records > found->records)
					*found = tried;
			}

	/* A chain that has lost its way takes steps of any size, so a real one has no outliers. */
	found->likely = found->records >= MANY_RECORDS &&
					found->longest < 64 * (int) (sample->length / found->records);
	return found->records > 0;
}
