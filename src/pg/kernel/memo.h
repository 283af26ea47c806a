/*
 * memo.h
 *		Remembers what a short text field's bytes decode to, for a column with few different values.
 *
 * Each different run of bytes is decoded once, and gets a code. Rows with one code have the same
 * value, so a consumer can tell groups apart without looking at the text.
 */
#ifndef OBS_KERNEL_MEMO_H
#define OBS_KERNEL_MEMO_H

#include "pg/kernel/strings.h"

/* Codes are below this. None is 0. */
#define OBS_MEMO_CODES 4096

/* The values lie within so many bytes from obs_memo_memory(), as a text loader has left them. */
#define OBS_MEMO_MEMORY (128 * 1024)

typedef struct ObsMemo ObsMemo;

/* NULL if the field is too long. The memo and its values live in the current memory context. */
extern ObsMemo *obs_memo_create(const ObsTextLoader *loader);

/* Gives what obs_text_loader_run would, and the codes. False if the memo has run out of room. */
extern bool obs_memo_run(ObsMemo *memo, const uint8 *const *records, int count, Datum *datums,
						 uint8 *cells, uint16 *codes);

extern const char *obs_memo_memory(const ObsMemo *memo);

#endif
