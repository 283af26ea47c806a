/*
 * obs_fdw.c
 *		The extension's entry points: wiring only.
 */
#include "postgres.h"

#include "access/reloptions.h"
#include "foreign/fdwapi.h"
#include "utils/builtins.h"
#include "utils/guc.h"

#include "pg/aggregate/paths.h"
#include "pg/compat/compat.h"
#include "pg/copy/hook.h"
#include "pg/filter/clause.h"
#include "pg/import/import.h"
#include "pg/kernel/cells.h"
#include "pg/layout/column_list.h"
#include "pg/layout/privileges.h"
#include "pg/layout/warning.h"
#include "pg/migrate/migration.h"
#include "pg/scan/analyze.h"
#include "pg/scan/explain.h"
#include "pg/scan/join.h"
#include "pg/scan/plan.h"
#include "pg/scan/scan.h"
#include "pg/write/modify.h"

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(obs_fdw_handler);
PG_FUNCTION_INFO_V1(obs_fdw_validator);
PG_FUNCTION_INFO_V1(obs_version);

void
_PG_init(void)
{
	DefineCustomBoolVariable("obs_fdw.enable_early_filter",
							 "Tests conditions on a record's bytes, before a row is built.", NULL,
							 &obs_enable_early_filter, true, PGC_USERSET, GUC_EXPLAIN, NULL, NULL,
							 NULL);
	DefineCustomBoolVariable(
		"obs_fdw.enable_join_filter", "Discards records by the keys of a hash join.", NULL,
		&obs_enable_join_filter, true, PGC_USERSET, GUC_EXPLAIN, NULL, NULL, NULL);
	DefineCustomBoolVariable("obs_fdw.enable_aggregates", "Computes aggregates inside the scan.",
							 NULL, &obs_enable_aggregates, true, PGC_USERSET, GUC_EXPLAIN, NULL,
							 NULL, NULL);
	DefineCustomBoolVariable("obs_fdw.enable_simd",
							 "Decodes with vector instructions where the processor has them.", NULL,
							 &obs_enable_simd, true, PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomBoolVariable(
		"obs_fdw.enable_batch_decoders", "Decodes a column of many records at once.",
		"Turn it off to compare with the complete rules, which decode a field at a time.",
		&obs_enable_batch_decoders, true, PGC_USERSET, GUC_NOT_IN_SAMPLE, NULL, NULL, NULL);
	DefineCustomIntVariable(
		"obs_fdw.stretch_size", "How much of a file obs_migrate loads in one transaction.", NULL,
		&obs_stretch_size, 16 * 1024, 1, MAX_KILOBYTES, PGC_USERSET, GUC_UNIT_KB, NULL, NULL, NULL);
	MarkGUCPrefixReserved("obs_fdw");
	obs_join_init();
	obs_aggregate_init();
	obs_modify_init();
	obs_copy_init();
}

Datum
obs_fdw_handler(PG_FUNCTION_ARGS)
{
	FdwRoutine *routine = makeNode(FdwRoutine);

	obs_plan_set_routines(routine);
	obs_scan_set_routines(routine);
	obs_explain_set_routines(routine);
	obs_analyze_set_routines(routine);
	obs_modify_set_routines(routine);
	obs_import_set_routines(routine);
	PG_RETURN_POINTER(routine);
}

/* Opens no file and looks at no other column, so that a dump restores anywhere. */
Datum
obs_fdw_validator(PG_FUNCTION_ARGS)
{
	ObsWarnings *warnings = obs_warnings_create();
	ObsOptions options;

	obs_options_init(&options);
	obs_options_apply(&options, untransformRelOptions(PG_GETARG_DATUM(0)), PG_GETARG_OID(1));
	obs_warnings_doubt_ccsid_spelling(warnings, &options);
	obs_warnings_give(warnings);
	if (options.filename)
		obs_require_read_role("set the option \"filename\"");
	if (options.program)
		obs_require_program_role("set the option \"program\"");
	if (options.program && (options.filename || options.writable))
		ereport(ERROR, (errcode(ERRCODE_FDW_INVALID_OPTION_NAME),
						errmsg("the option \"program\" does not go with \"%s\"",
							   options.filename ? "filename" : "writable")));
	if (options.hidden_columns)
		(void) obs_column_list_parse("hidden_columns", options.hidden_columns);
	if (options.writable)
		obs_require_write_role("set the option \"writable\"");
	PG_RETURN_VOID();
}

Datum
obs_version(PG_FUNCTION_ARGS)
{
	PG_RETURN_TEXT_P(cstring_to_text(OBS_RELEASE));
}
