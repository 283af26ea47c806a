/*
 * options.h
 *		The options of servers, tables and columns: one table drives validation, defaults and hints.
 */
#ifndef OBS_LAYOUT_OPTIONS_H
#define OBS_LAYOUT_OPTIONS_H

#include "nodes/pg_list.h"

#include "core/codec/number.h"
#include "core/frame/framer.h"
#include "core/journal/geometry.h"
#include "pg/layout/option_list.h"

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

	bool ccsid_may_mean_windows; /* it was written as cp932 or the like */

#define OPTION(name, levels, type, member, ...) type member;
#include "pg/layout/option_table.h"
#undef OPTION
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

/* Floats are hexadecimal by default, except in a journal. */
static inline bool
obs_options_have_ieee_floats(const ObsOptions *options)
{
	return options->ieee_floats == OBS_UNSET ? options->format == OBS_FORMAT_JOURNAL
											 : options->ieee_floats;
}

/*
 * Reads "37", "037", "cp037", "IBM-037" or "windows-932". Raises an error, in the name of "option",
 * otherwise.
 */
extern int obs_parse_ccsid(const char *option, const char *text);

#endif
