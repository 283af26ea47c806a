/*
 * options.h
 *		The options of servers, tables and columns: one table drives validation, defaults and hints.
 */
#ifndef OBS_LAYOUT_OPTIONS_H
#define OBS_LAYOUT_OPTIONS_H

#include "nodes/pg_list.h"

#include "core/journal/geometry.h"

typedef enum ObsFormat
{
	OBS_FORMAT_OSB,
	OBS_FORMAT_PLAIN,
	OBS_FORMAT_JOURNAL,
} ObsFormat;

typedef enum ObsBlankDecimal
{
	OBS_BLANK_ERROR,
	OBS_BLANK_NULL,
	OBS_BLANK_ZERO,
} ObsBlankDecimal;

typedef enum ObsBlankBinary
{
	OBS_BLANK_BINARY_VALUE,
	OBS_BLANK_BINARY_WARN,
	OBS_BLANK_BINARY_NULL,
	OBS_BLANK_BINARY_ERROR,
} ObsBlankBinary;

typedef enum ObsOnError
{
	OBS_ON_ERROR_STOP,
	OBS_ON_ERROR_IGNORE,
	OBS_ON_ERROR_SET_NULL,
} ObsOnError;

typedef enum ObsVerbosity
{
	OBS_LOG_DEFAULT,
	OBS_LOG_VERBOSE,
	OBS_LOG_SILENT,
} ObsVerbosity;

/* Stands in an int member for an option that was not given and whose default depends on others. */
#define OBS_UNSET PG_INT32_MIN

/*
 * Parsed options; a string that was not given is NULL. A column's start as a copy of its table's,
 * and a table's as a copy of its server's.
 */
typedef struct ObsOptions
{
	List *given; /* the DefElems of the last level applied */

	/* tables */
	const char *filename;
	int format;		   /* ObsFormat */
	int record_format; /* ObsRecordFormat, or OBS_UNSET */
	int record_length; /* or OBS_UNSET */
	int rdw_little_endian;
	int rdw_includes_self;
	int header_bytes;
	int trailer_bytes;
	int short_records_null; /* or OBS_UNSET */
	int compression;		/* ObsCompression */
	int on_error;			/* ObsOnError */
	int reject_limit;		/* or OBS_UNSET */
	int log_verbosity;		/* ObsVerbosity */
	int writable;
	int odo_fixed;
	int line_end; /* ObsLineEnding */

	/* journals */
	int outfilfmt; /* 1 to 5, or OBS_UNSET */
	ObsJournalLength entdtalen;
	ObsJournalLength nullindlen;
	int job_date_format; /* index of MDY, DMY, YMD, JUL; or OBS_UNSET */
	const char *object;
	const char *library;
	const char *member;
	int image_length; /* or OBS_UNSET */

	/* tables and columns */
	int ccsid;
	bool ccsid_may_mean_windows; /* it was written as cp932 or the like */
	int little_endian;
	int ieee_floats;   /* or OBS_UNSET */
	int blank_decimal; /* ObsBlankDecimal */
	int strict_decimals;
	int replace_invalid_text;
	int decimal_comma;
	int blank_binary; /* ObsBlankBinary */
	const char *null_fill;
	int first_year;
	int visual_order; /* or OBS_UNSET */

	/* columns */
	const struct ObsSyntax *syntax;
	int length;		  /* or OBS_UNSET */
	int offset;		  /* or OBS_UNSET */
	int decimals;	  /* or OBS_UNSET */
	int sign;		  /* ObsSign */
	int field_number; /* or OBS_UNSET */
	const char *null_equivalent;
	const char *datetime_format;
	const char *match;
	const char *match_not;
	const char *only_if;
	const char *constant;
	const char *source;
	const char *occurs;
	const char *stride;
	const char *depending_on;
	const char *length_from;
} ObsOptions;

extern void obs_options_init(ObsOptions *options);

/*
 * Applies DefElems with string values. "catalog" is that of the validator, and says which options
 * are allowed. An unknown name or a bad value is an error. No file is opened and no role checked.
 */
extern void obs_options_apply(ObsOptions *options, List *given, Oid catalog);

/* True for a foreign table whose wrapper has our handler, whatever the wrapper is called. */
extern bool obs_is_obs_table(Oid relid);

/* The options of an obs_fdw table and its server, then "overrides". Other tables are an error. */
extern void obs_options_of_table(ObsOptions *options, Oid relid, List *overrides);

/* True if the last level applied named this option. */
extern bool obs_option_given(const ObsOptions *options, const char *name);

extern bool obs_is_table_option(const char *name);

/* Compares as keywords are: in any case, without surrounding blanks, with or without IBM's "*". */
extern bool obs_keyword_is(const char *text, const char *keyword);

/*
 * Reads "37", "037", "cp037", "IBM-037" or "windows-932". Raises an error, in the name of "option",
 * otherwise.
 */
extern int obs_parse_ccsid(const char *option, const char *text);

#endif
