/*
 * option_table.h
 *		Every option of servers, tables and columns. This one list makes both the members of
 *		ObsOptions and the table that validates and parses them, so it has no include guard.
 *
 * A row has the option's name, where it may be set, the member's type and name, and its parser.
 * Then come the member's value if the option is not given, and the least and most that it may be.
 * A keyword is kept as its index in .keywords plus that least value.
 */
/* clang-format off */

/* The file and its records */
OPTION("filename", TABLE, const char *, filename, parse_path)
OPTION("program", TABLE, const char *, program, parse_string)
OPTION("format", SHARED, ObsFormat, format, parse_keyword, .keywords = {"osb|obs", "plain", "journal"})
OPTION("record_format", SHARED, int /* ObsRecordFormat */, record_format, parse_keyword, OBS_UNSET,
	   .keywords = {"fixed", "rdw", "bdw", "lines", "computed", "length_field"})
OPTION("record_length", TABLE, int, record_length, parse_integer, OBS_UNSET, 1, MIB)
OPTION("length_column", TABLE, const char *, length_column, parse_string)
OPTION("length_adjust", TABLE, int, length_adjust, parse_integer, 0, -MIB, MIB)
OPTION("rdw_byte_order", SHARED, int, rdw_little_endian, parse_keyword, .keywords = {"big", "little"})
OPTION("rdw_includes_self", SHARED, int, rdw_includes_self, parse_boolean, true)
OPTION("header_bytes", TABLE, int, header_bytes, parse_integer, 0, 0, PG_INT32_MAX)
OPTION("trailer_bytes", TABLE, int, trailer_bytes, parse_integer, 0, 0, MIB)
OPTION("short_records", SHARED, int, short_records_null, parse_keyword, OBS_UNSET,
	   .keywords = {"error", "null"})
OPTION("compression", SHARED, int /* ObsCompression */, compression, parse_keyword, 0, 1,
	   .keywords = {"none", "gzip", "zstd"})
OPTION("on_error", SHARED, ObsOnError, on_error, parse_keyword,
	   .keywords = {"stop", "ignore", "set_null"})
OPTION("reject_limit", SHARED, int, reject_limit, parse_integer, OBS_UNSET, 0, PG_INT32_MAX)
OPTION("log_verbosity", SHARED, ObsVerbosity, log_verbosity, parse_keyword,
	   .keywords = {"default", "verbose", "silent"})
OPTION("writable", TABLE, int, writable, parse_boolean)
OPTION("odo", TABLE, int, odo_fixed, parse_keyword, .keywords = {"shift", "fixed"})
OPTION("line_end", SHARED, ObsLineEnding, line_end, parse_keyword,
	   .keywords = {"any", "lf", "crlf", "nl"})
OPTION("hidden_columns", TABLE, const char *, hidden_columns, parse_string)
OPTION("rows_of", TABLE, const char *, rows_of, parse_string)

/* What the rows mean. Scans and writes never look these names up, so they may be gone. */
OPTION("key", TABLE, const char *, key, parse_list)
OPTION("parameters", TABLE, int, parameters, parse_integer, 0, 0, MaxHeapAttributeNumber)
OPTION("parent", TABLE, const char *, parent, parse_string)

/* Journals */
OPTION("outfilfmt", TABLE, int, outfilfmt, parse_keyword, OBS_UNSET, 1,
	   .keywords = {"*TYPE1", "*TYPE2", "*TYPE3", "*TYPE4", "*TYPE5"})
OPTION("entdtalen", TABLE, ObsJournalLength, entdtalen, parse_journal_length)
OPTION("nullindlen", TABLE, ObsJournalLength, nullindlen, parse_journal_length)
OPTION("job_date_format", TABLE, int, job_date_format, parse_keyword, OBS_UNSET,
	   .keywords = {"*MDY", "*DMY", "*YMD", "*JUL"})
OPTION("object", TABLE, const char *, object, parse_string)
OPTION("library", TABLE, const char *, library, parse_string)
OPTION("member", TABLE, const char *, member, parse_string)
OPTION("image_length", TABLE, int, image_length, parse_integer, OBS_UNSET, 1, MIB)
OPTION("target", TABLE, const char *, target, parse_string)
OPTION("valid_after", TABLE, const char *, valid_after, parse_time)
OPTION("valid_through", TABLE, const char *, valid_through, parse_time)
OPTION("entry", TABLE, const char *, entry, parse_entry)

/* How fields are stored: defaults on a server or table, which a column can overrule */
OPTION("ccsid", ANYWHERE, int, ccsid, parse_ccsid, 37)
OPTION("byte_order", ANYWHERE, int, little_endian, parse_keyword, .keywords = {"big", "little"})
OPTION("float_format", ANYWHERE, int, ieee_floats, parse_keyword, OBS_UNSET,
	   .keywords = {"hex", "ieee"})
OPTION("blank_decimal", ANYWHERE, ObsBlankDecimal, blank_decimal, parse_keyword,
	   .keywords = {"error", "null", "zero"})
OPTION("strict_decimals", ANYWHERE, int, strict_decimals, parse_boolean)
OPTION("invalid_text", ANYWHERE, int, replace_invalid_text, parse_keyword,
	   .keywords = {"error", "replace"})
OPTION("decimal_point", ANYWHERE, int, decimal_comma, parse_keyword, .keywords = {"period", "comma"})
OPTION("blank_binary", ANYWHERE, ObsBlankBinary, blank_binary, parse_keyword,
	   .keywords = {"value", "warn", "null", "error"})
OPTION("null_fill", ANYWHERE, const char *, null_fill, parse_null_fill)
OPTION("first_year", ANYWHERE, int, first_year, parse_integer, OBS_DEFAULT_FIRST_YEAR, 1000, 9900)
OPTION("text_order", ANYWHERE, int, visual_order, parse_keyword, OBS_UNSET,
	   .keywords = {"stored", "visual"})

/* Columns */
OPTION("syntax", COLUMN, const struct ObsSyntax *, syntax, parse_syntax)
OPTION("length", COLUMN, int, length, parse_integer, OBS_UNSET, 1, MIB)
OPTION("offset", COLUMN, int, offset, parse_integer, OBS_UNSET, 0, MIB - 1)
OPTION("decimals", COLUMN, int, decimals, parse_integer, OBS_UNSET, -63, 63)
OPTION("null_equivalent", COLUMN, const char *, null_equivalent, parse_null_equivalent)
OPTION("sign", COLUMN, ObsSign, sign, parse_keyword,
	   .keywords = {"trailing", "leading", "trailing_separate", "leading_separate", "unsigned"})
OPTION("datetime_format", COLUMN, const char *, datetime_format, parse_datetime_format)
OPTION("match", COLUMN, const char *, match, parse_list)
OPTION("match_not", COLUMN, const char *, match_not, parse_list)
OPTION("only_if", COLUMN, const char *, only_if, parse_condition)
OPTION("constant", COLUMN, const char *, constant, parse_string)
OPTION("field_number", COLUMN, int, field_number, parse_integer, OBS_UNSET, 1, 8000)
OPTION("source", COLUMN, const char *, source, parse_string)
OPTION("occurs", COLUMN, const char *, occurs, parse_counts)
OPTION("stride", COLUMN, const char *, stride, parse_counts)
OPTION("depending_on", COLUMN, const char *, depending_on, parse_string)
OPTION("length_from", COLUMN, const char *, length_from, parse_string)
OPTION("from_record", COLUMN, const char *, from_record, parse_condition)
OPTION("across", COLUMN, const char *, across, parse_condition)
