/*
 * fuzz_text.c
 *		Text in each kind of CCSID, against ICU called directly.
 *
 * The input is a byte for the CCSID, and the field.
 */
#include <unicode/ucnv.h>
#include <unicode/utf8.h>

#include "core/codec/text.h"
#include "input.h"

static const struct
{
	int ccsid;
	bool little_endian;
	bool graphic;
} choices[] = {
	{37},	{273},	{290}, {424},  {819},  {1252},		 {930},	  {937},
	{1399}, {1208}, {943}, {1386}, {1200}, {1200, true}, {13488}, {930, false, true},
};

#define CHOICES (sizeof choices / sizeof *choices)

static void
check_utf8(const char *text, int length)
{
	for (int32_t at = 0; at < length;)
	{
		UChar32 character;

		U8_NEXT(text, at, length, character);
		assert(character > 0);
	}
}

static void
check_with_icu(const ObsCharset *charset, Input field, const char *text, int length)
{
	UErrorCode error = U_ZERO_ERROR;
	int32_t room = (int32_t) OBS_UTF8_SIZE(field.size);
	char *wanted = allocate(room);
	int32_t wanted_length =
		ucnv_toAlgorithmic(UCNV_UTF8, charset->converter, wanted, room, (const char *) field.data,
						   (int32_t) field.size, &error);

	assert(U_SUCCESS(error) && wanted_length == length && memcmp(wanted, text, length) == 0);
	free(wanted);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static ObsCharset charsets[CHOICES];
	Input input = {data, size};
	size_t choice = take_byte(&input) % CHOICES;
	ObsCharset *charset = &charsets[choice];

	if (charset->converter == NULL)
		obs_charset_open(charset, choices[choice].ccsid, choices[choice].little_endian,
						 choices[choice].graphic);
	assert(charset->converter != NULL);

	int length = (int) input.size;
	int trimmed = obs_text_trim(charset, input.data, length, true);
	char *strict = allocate(OBS_UTF8_SIZE(length));
	char *lenient = allocate(OBS_UTF8_SIZE(length));
	int strict_length;
	int lenient_length;
	ObsStatus status = obs_text_decode(charset, input.data, length, true, lenient, &lenient_length);

	assert(trimmed >= 0 && trimmed <= obs_text_trim(charset, input.data, length, false));
	assert(status == OBS_OK);
	check_utf8(lenient, lenient_length);
	if (obs_text_decode(charset, input.data, length, false, strict, &strict_length) == OBS_OK)
	{
		assert(strict_length == lenient_length && memcmp(strict, lenient, strict_length) == 0);
		if (!charset->shifted_out)
			check_with_icu(charset, input, strict, strict_length);
	}
	else
		assert(memmem(lenient, lenient_length, "\xEF\xBF\xBD", 3) != NULL);
	free(strict);
	free(lenient);
	return 0;
}
