/*
 * bidi.c
 *		Hebrew and Arabic text between visual and logical order, by ICU.
 *
 * The paragraph is always left to right, as in IBM's string type 4, which CCSIDs 420 and 424 have
 * by default. The results are meant to be those of IBM's JTOpen.
 */
#include <stdint.h>

#include <unicode/ubidi.h>
#include <unicode/uchar.h>
#include <unicode/ushape.h>
#include <unicode/ustring.h>

#include "core/codec/bidi.h"

/* CCSID 420 stores the tail of a final seen as a character of its own, which ICU maps to this. */
#define SEEN_TAIL 0x200B

/* Text in UTF-16, with a second buffer for ICU to write the next stage to. */
typedef struct Work
{
	UChar *text;
	UChar *spare;
	int32_t *map;
	char *utf8;
	int32_t length;
	int32_t capacity; /* of text, spare and map; utf8 has three bytes for each */
	UErrorCode error;
} Work;

/* A lam-alef ligature becomes two characters, but it takes three bytes of UTF-8. */
static int32_t
capacity_for(int length)
{
	return length + 1;
}

size_t
obs_bidi_scratch_size(int length)
{
	return (size_t) capacity_for(length) * (sizeof(int32_t) + 2 * sizeof(UChar) + 3);
}

static Work
begin_work(const char *utf8, int length, void *scratch)
{
	Work work = {.map = scratch, .capacity = capacity_for(length), .error = U_ZERO_ERROR};

	work.text = (UChar *) (work.map + work.capacity);
	work.spare = work.text + work.capacity;
	work.utf8 = (char *) (work.spare + work.capacity);
	u_strFromUTF8(work.text, work.capacity, &work.length, utf8, length, &work.error);
	return work;
}

static char *
finish_work(Work *work, int *length)
{
	u_strToUTF8(work->utf8, 3 * work->capacity, length, work->text, work->length, &work->error);
	return U_SUCCESS(work->error) ? work->utf8 : NULL;
}

static void
swap_buffers(Work *work)
{
	UChar *text = work->text;

	work->text = work->spare;
	work->spare = text;
}

static void
shape_arabic(Work *work, uint32_t options)
{
	work->length =
		u_shapeArabic(work->text, work->length, work->spare, work->capacity, options, &work->error);
	swap_buffers(work);
}

/*
 * The systems that wrote these files follow an older Unicode, in which brackets are not resolved in
 * pairs, and a slash separates numbers as a plus sign does. So ICU is shown stand-ins for those.
 */
static UChar
stand_in(UChar character)
{
	if (u_getBidiPairedBracket(character) != character)
		return '!';
	return character == '/' ? '+' : character;
}

/* Reverses the right-to-left runs, and mirrors the brackets in them. */
static void
reorder(Work *work, UBiDiReorderingMode mode)
{
	UBiDi *bidi = ubidi_openSized(work->length + 1, 0, &work->error);

	for (int32_t i = 0; i < work->length; i++)
		work->spare[i] = stand_in(work->text[i]);
	ubidi_setReorderingMode(bidi, mode);
	ubidi_setPara(bidi, work->spare, work->length, UBIDI_LTR, NULL, &work->error);
	ubidi_getVisualMap(bidi, work->map, &work->error);

	for (int32_t i = 0; U_SUCCESS(work->error) && i < work->length; i++)
		if (ubidi_getLevelAt(bidi, i) % 2 == 1)
			work->text[i] = (UChar) u_charMirror(work->text[i]);
	ubidi_close(bidi);

	for (int32_t i = 0; U_SUCCESS(work->error) && i < work->length; i++)
	{
		work->spare[i] = work->text[work->map[i]];

		/* The halves of a surrogate pair keep their order. */
		if (i > 0 && work->map[i] < work->map[i - 1] && U16_IS_LEAD(work->spare[i]) &&
			U16_IS_TRAIL(work->spare[i - 1]))
		{
			work->spare[i] = work->spare[i - 1];
			work->spare[i - 1] = work->text[work->map[i]];
		}
	}
	swap_buffers(work);
}

char *
obs_bidi_to_logical(const char *visual, int *length, void *scratch)
{
	Work work = begin_work(visual, *length, scratch);

	for (int32_t i = 0; i < work.length; i++)
		if (work.text[i] == SEEN_TAIL)
			work.text[i] = ' ';
	reorder(&work, UBIDI_REORDER_INVERSE_LIKE_DIRECT);
	shape_arabic(&work, U_SHAPE_LETTERS_UNSHAPE);
	return finish_work(&work, length);
}

char *
obs_bidi_to_visual(const char *logical, int *length, bool shape, void *scratch)
{
	Work work = begin_work(logical, *length, scratch);

	if (shape)
		shape_arabic(&work, U_SHAPE_LETTERS_SHAPE);
	reorder(&work, UBIDI_REORDER_DEFAULT);
	return finish_work(&work, length);
}
