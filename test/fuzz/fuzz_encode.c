/*
 * fuzz_encode.c
 *		Whatever an encoder accepts, its decoder gives back; and what a decoder gives, its encoder
 *		accepts.
 */
#include "core/codec/datetime_encode.h"
#include "core/codec/float_encode.h"
#include "core/codec/number_encode.h"
#include "core/codec/text_encode.h"
#include "core/frame/frame_writer.h"
#include "stream.h"

#define LONGEST_PACKED 32

#define COUNT(array) ((int) (sizeof(array) / sizeof((array)[0])))

static void
take_bytes(Input *input, void *bytes, int length)
{
	for (int i = 0; i < length; i++)
		((uint8_t *) bytes)[i] = (uint8_t) take_byte(input);
}

static void
take_decimal(Input *input, ObsDecimal *value)
{
	int scale = take_byte(input) - 128;
	bool negative = take_byte(input) & 1;

	obs_decimal_clear(value);
	while (input->size > 0 && value->ndigits < OBS_DECIMAL_MAX_DIGITS)
		obs_decimal_push(value, take_byte(input) % 10);
	value->scale = negative && scale % 2 ? scale * 60 : scale;
	obs_decimal_set_sign(value, negative);
}

static ObsNumberForm
take_form(Input *input, bool zoned)
{
	int choice = take_byte(input);
	ObsSign sign = (ObsSign) ((choice >> 2) % (OBS_SIGN_UNSIGNED + 1));

	return (ObsNumberForm){.sign = zoned || sign == OBS_SIGN_UNSIGNED ? sign : OBS_SIGN_TRAILING,
						   .strict = true,
						   .ebcdic = choice & 1,
						   .little_endian = choice & 2};
}

static void
fuzz_number(Input *input)
{
	static const struct
	{
		ObsNumberEncoder encode;
		ObsNumberDecoder decode;
		int step;
		int lengths;
	} codecs[] = {
		{obs_zoned_encode, obs_zoned_decode, 1, 64},
		{obs_binary_encode, obs_binary_decode, 1, 16},
		{obs_packed_encode, obs_packed_decode, 1, 32},
		{obs_bcd_encode, obs_bcd_decode, 1, 32},
		{obs_decfloat_encode, obs_decfloat_decode, 8, 2},
	};
	int n = take_byte(input) % COUNT(codecs);
	ObsNumberForm form = take_form(input, n == 0);
	int length = codecs[n].step * (1 + take_byte(input) % codecs[n].lengths);
	int decimals = codecs[n].step == 1 ? take_byte(input) % 127 - 63 : 0;
	ObsDecimal value, again;

	length += length == 1 && obs_sign_is_separate(form.sign);

	uint8_t *bytes = allocate(length);
	Input same = *input;

	take_bytes(&same, bytes, length);
	if (codecs[n].decode(bytes, length, &form, &value) == OBS_OK)
	{
		assert(codecs[n].encode(&value, 0, &form, bytes, length) == OBS_WRITTEN);
		assert(codecs[n].decode(bytes, length, &form, &again) == OBS_OK);
		assert(obs_decimal_equal(&value, &again) && value.scale == again.scale);
	}

	take_decimal(input, &value);
	if (codecs[n].encode(&value, decimals, &form, bytes, length) == OBS_WRITTEN)
	{
		assert(codecs[n].decode(bytes, length, &form, &again) == OBS_OK);
		again.scale += decimals;
		assert(obs_decimal_equal(&value, &again));
	}
	free(bytes);
}

static void
fuzz_int64(Input *input)
{
	bool packed = take_byte(input) & 1;
	ObsNumberForm form = take_form(input, false);
	int length = 1 + take_byte(input) % (packed ? LONGEST_PACKED : OBS_BINARY_INT64_LENGTH);
	int shift = take_byte(input) % 64;
	uint8_t *quick = allocate(length);
	uint8_t expected[LONGEST_PACKED];
	int64_t number;
	ObsDecimal value;

	take_bytes(input, &number, sizeof(number));
	number >>= shift;
	obs_decimal_from_int64(&value, number);

	bool fits =
		(packed ? obs_packed_encode_int64 : obs_binary_encode_int64)(number, &form, quick, length);
	ObsRefusal refusal =
		(packed ? obs_packed_encode : obs_binary_encode)(&value, 0, &form, expected, length);

	assert(fits == (refusal == OBS_WRITTEN && (!packed || value.ndigits <= 15)));
	assert(!fits || memcmp(quick, expected, length) == 0);

	if (packed && value.ndigits <= 16)
	{
		ObsDigitGroups groups = {0, take_byte(input) % 41 - 20, value.negative};

		for (int64_t rest = llabs(number), place = 0; rest > 0; rest /= 10000, place += 16)
			groups.groups |= (uint64_t) (rest % 10000) << place;
		refusal = obs_packed_encode(&value, groups.zeros, &form, expected, length);
		assert(!obs_packed_encode_groups(groups, &form, quick, length) ||
			   (refusal == OBS_WRITTEN && memcmp(quick, expected, length) == 0));
	}
	free(quick);
}

/* Kinds 0 to 2 are hexadecimal, 3 and 4 IEEE. */
static const int float_lengths[] = {4, 8, 16, 4, 8};

static void
decode_float(int kind, const uint8_t *bytes, ObsDecimal *value)
{
	ObsFloat number;

	if (kind < 3)
		obs_hex_float_decode(bytes, float_lengths[kind], &number);
	else
		obs_ieee_float_decode(bytes, float_lengths[kind], kind == 3, &number);
	obs_float_to_decimal(&number, value);
}

static bool
float_holds(int kind, const ObsDecimal *value)
{
	int length = float_lengths[kind];
	uint8_t bytes[16];
	ObsFloat number;
	ObsDecimal again;

	if (obs_float_from_decimal(value, &number) != OBS_WRITTEN ||
		(kind < 3 ? obs_hex_float_encode(&number, bytes, length)
				  : obs_ieee_float_encode(&number, kind == 3, bytes, length)) != OBS_WRITTEN)
		return false;
	decode_float(kind, bytes, &again);
	assert(obs_decimal_equal(value, &again));
	return true;
}

static void
fuzz_float(Input *input)
{
	int kind = take_byte(input) % COUNT(float_lengths);
	uint8_t bytes[16];
	ObsDecimal value;

	take_bytes(input, bytes, float_lengths[kind]);
	decode_float(kind, bytes, &value);
	for (int other = 0; other < COUNT(float_lengths); other++)
		assert(float_holds(other, &value) || other != kind);
	take_decimal(input, &value);
	(void) float_holds(kind, &value);
}

static void
fuzz_datetime(Input *input)
{
	ObsDatetimeKind kind = (ObsDatetimeKind) (take_byte(input) % 3);
	int room = take_byte(input) % 64;
	int64_t step = (int64_t[]){1, 1000, 1000000, 60000000}[take_byte(input) % 4];
	uint32_t days, steps;
	ObsDatetimeFormat format, fitted;
	ObsDatetime value = {0}, again;
	char text[OBS_DATETIME_TEXT_SIZE];
	int length;

	take_bytes(input, &days, sizeof(days));
	take_bytes(input, &steps, sizeof(steps));
	if (kind != OBS_TIME)
		value.days = (int32_t) (days % (OBS_LAST_DAY - OBS_FIRST_DAY + 1)) + OBS_FIRST_DAY;
	if (kind != OBS_DATE)
		value.usecs = steps * step % (OBS_USECS_PER_DAY + (kind == OBS_TIME));

	char *pattern = take_line(input);

	if (obs_datetime_compile(pattern, kind, &format) == NULL)
	{
		obs_datetime_fit_number(&format, room, room % 2, &fitted);
		(void) obs_datetime_encode(&fitted, &value, text, &length);

		/* A pattern that begins or ends in blanks or the like is beyond the decoder. */
		obs_datetime_fit_text(&format, room, &fitted);
		if (obs_datetime_encode(&fitted, &value, text, &length) == OBS_WRITTEN &&
			obs_datetime_from_text(&format, text, length, &again) == OBS_OK)
			assert(again.days == value.days && again.usecs == value.usecs);
	}
	free(pattern);
}

/* The text comes from decoding, since random bytes are seldom UTF-8. */
static void
fuzz_text(Input *input)
{
	static const int ccsids[] = {37, 1140, 819, 930, 1208, 943, 1200, 930};
	static ObsCharset charsets[COUNT(ccsids)];
	static ObsByteMap maps[COUNT(ccsids)];
	int from = take_byte(input) % COUNT(ccsids);
	int to = take_byte(input) % COUNT(ccsids);
	int capacity = take_byte(input);
	uint8_t *bytes = allocate(capacity + OBS_TEXT_ENCODE_SLACK);
	char *utf8 = allocate(OBS_UTF8_SIZE(input->size));
	char again[OBS_UTF8_SIZE(255)];
	int utf8_length, length, again_length;

	for (int i = 0; i < COUNT(ccsids); i++)
		if (charsets[i].converter == NULL)
		{
			assert(obs_charset_open(&charsets[i], ccsids[i], false, i == COUNT(ccsids) - 1));
			obs_byte_map_build(&maps[i], &charsets[i]);
		}
	if (obs_text_decode(&charsets[from], input->data, (int) input->size, false, utf8,
						&utf8_length) == OBS_OK)
	{
		if (obs_text_encode(&charsets[to], utf8, utf8_length, bytes, capacity, &length) ==
			OBS_WRITTEN)
			assert(length <= capacity);
		length = obs_byte_map_encode(&maps[to], utf8, utf8_length, bytes, capacity);
		if (length >= 0)
		{
			assert(obs_text_decode(&charsets[to], bytes, length, false, again, &again_length) ==
				   OBS_OK);
			assert(again_length == utf8_length && memcmp(again, utf8, utf8_length) == 0);
		}
	}
	free(utf8);
	free(bytes);
}

static uint8_t framed[OBS_MAX_RECORD_LENGTH];

static void
collect(void *stream, const uint8_t *bytes, size_t size)
{
	Input *all = &((Stream *) stream)->bytes;

	memcpy(framed + all->size, bytes, size);
	all->size += size;
}

static void
fuzz_framing(Input *input)
{
	static uint8_t record[256 * 256];
	ObsFraming framing = take_framing(input);
	int length = framing.record_length *= take_byte(input) + 1;
	int count = take_byte(input) % 8;
	Stream stream = {{framed, 0}, SIZE_MAX};
	ObsFrameWriter writer;
	ObsFramer framer;
	ObsFrames batch;

	memset(record, 'x', length);
	memcpy(record, input->data, input->size < (size_t) length ? input->size : (size_t) length);
	if (length > obs_frame_writer_limit(&framing) ||
		(framing.format == OBS_LINES && obs_find_line_break(&framing, record, length) >= 0))
		return;

	void *memory = allocate(obs_frame_writer_size(&framing));

	obs_frame_writer_init(&writer, &framing, memory, collect, &stream);
	for (int i = 0; i < count; i++)
		obs_frame_writer_put(&writer, record, length);
	obs_frame_writer_flush(&writer);
	free(memory);

	assert(start_framer(&framer, &framing, &stream) == OBS_FRAME_OK);
	do
	{
		assert(obs_framer_next(&framer, &batch) == OBS_FRAME_OK);
		for (int i = 0; i < batch.count; i++, count--)
			assert(batch.length[i] == length && memcmp(batch.data[i], record, length) == 0);
	} while (batch.count > 0);
	assert(count == 0);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static void (*const parts[])(Input *) = {fuzz_number,	fuzz_int64, fuzz_float,
											 fuzz_datetime, fuzz_text,	fuzz_framing};
	Input input = {data, size};

	parts[take_byte(&input) % COUNT(parts)](&input);
	return 0;
}
