/*
 * report.h
 *		A change as the audit tells of it: with its values as text, and what is wrong with them.
 */
#ifndef OBS_REPLAY_REPORT_H
#define OBS_REPLAY_REPORT_H

#include "pg/replay/heading.h"

typedef struct ObsReportedValue
{
	bool known;			 /* false if the journal does not say */
	const char *text;	 /* NULL for NULL, and for a bad field */
	const char *problem; /* of a bad field */
} ObsReportedValue;

typedef struct ObsReportedColumn
{
	ObsReportedValue old;
	ObsReportedValue new;
	bool differs; /* by the bytes of two images, or in a way that a minimized one hides */
} ObsReportedColumn;

typedef struct ObsReport
{
	const struct ObsAuditedTable *table;
	const char *operation; /* a constant */
	ObsAction action;
	bool before_window;
	int64 era; /* changes when the table's records may have got other numbers */
	int64 ordinal;
	ObsEntryId commit; /* or the entry itself, outside a transaction */
	uint64 sequence;
	Timestamp time;
	uint64 rrn;

	/* Each may be NULL. "key" is JSON, and "problem" is about the change as a whole. */
	const char *names[OBS_HEADING_NAMES];
	const char *key;
	const char *problem;

	int ncolumns; /* 0, or one for each image field */
	ObsReportedColumn columns[FLEXIBLE_ARRAY_MEMBER];
} ObsReport;

typedef struct ObsAuditedTable
{
	const ObsLayout *layout;
	const ObsHeading *heading;
	List *fields;	  /* those of the image */
	List *key_fields; /* NULL stands for the relative record number */
	TupleDesc key_row;
	int64 era;
} ObsAuditedTable;

extern ObsAuditedTable *obs_audited_table(ObsJournalTable *table);

/* These allocate in the current memory context. */
extern ObsReport *obs_report_change(ObsAuditedTable *table, const ObsExport *export,
									const ObsChange *change);
extern void obs_report_pack(const ObsReport *report, StringInfo bytes);
extern ObsReport *obs_report_unpack(const char *bytes, Size size);

#endif
