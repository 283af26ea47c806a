/*
 * program.h
 *		The output of a table's program, as a stream.
 *
 * Nothing here checks a role: the validator has checked whoever set the option.
 */
#ifndef OBS_STORAGE_PROGRAM_H
#define OBS_STORAGE_PROGRAM_H

typedef struct ObsProgram ObsProgram;

/* Whether what a program writes is kept in a temporary file, to be read again */
typedef enum ObsKeeping
{
	OBS_KEEP_NOTHING,
	OBS_KEEP_IN_TRANSACTION,
	OBS_KEEP_UNTIL_CLOSED, /* obs_program_close must then be called, also after an error */
} ObsKeeping;

/*
 * The command starts when it is first read, and ends at the latest when the current memory context
 * is reset.
 */
extern ObsProgram *obs_program_create(const char *command, ObsKeeping keep_output);

/*
 * An ObsReadFunction. The end comes only once the program has reported success. Reading from offset
 * 0 again gives the kept output, or else runs the program anew.
 */
extern size_t obs_program_read(void *stream, int64_t offset, uint8_t *buffer, size_t size);

/* Stops reading. If the output was not read to its end, how the program fares no longer matters. */
extern void obs_program_close(ObsProgram *program);

#endif
