/*
 * bidi.h
 *		Hebrew and Arabic text between visual and logical order.
 *
 * Visual text is stored as a left-to-right screen shows it, so its right-to-left words are
 * backwards, and Arabic letters are in the shapes that they take within a word. Logical text is in
 * reading order with unshaped letters, as Unicode wants it.
 */
#ifndef OBS_CODEC_BIDI_H
#define OBS_CODEC_BIDI_H

#include <stdbool.h>
#include <stddef.h>

/* The scratch memory, aligned for any type, that reordering so many bytes of UTF-8 needs. */
extern size_t obs_bidi_scratch_size(int length);

/*
 * Both take valid UTF-8, and return UTF-8 that lies in "scratch" and is terminated. They update
 * *length. They return NULL only if ICU is out of memory.
 */
extern char *obs_bidi_to_logical(const char *visual, int *length, void *scratch);

/* "shape" asks for Arabic presentation forms, for a CCSID that stores those. */
extern char *obs_bidi_to_visual(const char *logical, int *length, bool shape, void *scratch);

#endif
