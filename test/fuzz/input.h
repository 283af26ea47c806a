/*
 * input.h
 *		What the fuzz targets share: taking choices off the front of the input, and assertions.
 */
#ifndef OBS_FUZZ_INPUT_H
#define OBS_FUZZ_INPUT_H

#undef NDEBUG
#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct Input
{
	const uint8_t *data;
	size_t size;
} Input;

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* 0 once the input is used up. */
static inline int
take_byte(Input *input)
{
	if (input->size == 0)
		return 0;
	input->size--;
	return *input->data++;
}

static inline void *
allocate(size_t size)
{
	void *memory = malloc(size > 0 ? size : 1);

	assert(memory != NULL);
	return memory;
}

/* Up to the next line end, as a string to be freed. */
static inline char *
take_line(Input *input)
{
	char *line = allocate(input->size + 1);
	size_t length = 0;
	int byte;

	while (input->size > 0 && (byte = take_byte(input)) != '\n')
		line[length++] = (char) byte;
	line[length] = '\0';
	return line;
}

#endif
