/*
 * journal_table.c
 *		The options that an imported journal table needs: which file's entries are its rows.
 *
 * A scan picks entries by comparing the bytes of JOOBJ, JOLIB and JOMBR with the options object,
 * library and member, spelt in the table's CCSID. A name with the wrong bytes gives no rows.
 *
 * Besides letters, digits, "_" and ".", a system name can hold only the bytes X'5B', X'7B' and
 * X'7C'. They show as $, # and @ in CCSID 37, but as other characters elsewhere: X'5B' is the pound
 * sign in 285. So the CCSID that a name was written in can be recognized, among the table's and
 * those of the layout's fields, as the one that gives it these bytes. If the user set no CCSID, the
 * table takes that one. Otherwise the name is spelt again, for the same bytes in the table's CCSID.
 */
#include "postgres.h"

#include "commands/defrem.h"
#include "mb/pg_wchar.h"
#include "nodes/value.h"

#include "pg/import/journal_table.h"
#include "pg/layout/option_list.h"
#include "pg/layout/source.h"
#include "pg/value/charset.h"

#define SYSTEM_NAME_LENGTH 10
#define CCSID_US_EBCDIC 37
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$#@" /* as CCSID 37 shows them */

/* The name's bytes in a CCSID, as a string; NULL if a character has no single byte there. */
static char *
encode_name(const char *name, int ccsid)
{
	const ObsCharset *charset = obs_charset_get(ccsid, false, false);
	const char *next = pg_server_to_any(name, (int) strlen(name), PG_UTF8);
	StringInfoData bytes;

	initStringInfo(&bytes);
	for (int length; *next != '\0'; next += length)
	{
		char upper = (char) pg_ascii_toupper((unsigned char) *next);
		int byte = UCHAR_MAX;

		length = pg_utf_mblen((const unsigned char *) next);
		while (byte > 0 && (charset->utf8_length[byte] != length ||
							memcmp(charset->utf8[byte], length == 1 && *name != '"' ? &upper : next,
								   length) != 0))
			byte--;
		if (byte == 0)
			return NULL;
		appendStringInfoChar(&bytes, (char) byte);
	}
	return bytes.data;
}

/* Could the name have been written in this CCSID? One in double quotes may hold any character. */
static bool
is_system_name(const char *name, int ccsid)
{
	const ObsCharset *us = obs_charset_get(CCSID_US_EBCDIC, false, false);
	const char *bytes = encode_name(name, ccsid);

	for (const char *next = bytes; next != NULL && *next != '\0' && *name != '"'; next++)
		if (us->ascii[(uint8) *next] == 0 || !strchr(NAME_CHARACTERS, us->ascii[(uint8) *next]))
			return false;
	return bytes != NULL;
}

/* The CCSID in which a scan will read the journal's header fields. */
static int
header_ccsid(const ObsDefinition *definition)
{
	ObsOptions options = definition->request->options;

	options.ccsid = definition->ccsid;
	return obs_header_ccsid(&options);
}

/* The CCSIDs of the layout's fields that a system could show its names in. */
static List *
layout_ccsids(const ObsDefinition *definition)
{
	List *seen = NIL;
	List *found = NIL;

	for (const ObsImportField *field = definition->table->fields; field != NULL;
		 field = field->next)
	{
		ObsCharset charset;

		if (field->ccsid == 0 || list_member_int(seen, field->ccsid))
			continue;
		seen = lappend_int(seen, field->ccsid);
		if (!obs_charset_open(&charset, field->ccsid, false, false))
			continue;
		obs_charset_close(&charset);
		if (charset.ebcdic && charset.unit == 1)
			found = lappend_int(found, field->ccsid);
	}
	return found;
}

/* The CCSID that the name was written in, or 0 if none of those at hand fits. */
static int
find_home(const ObsDefinition *definition, const char *name, List *of_layout)
{
	/* A quoted name fits almost any CCSID, so there the layout's is better than a mere default. */
	bool layout_first = *name == '"' && !obs_import_is_told(definition->request, "ccsid");
	List *candidates = list_insert_nth_int(
		list_copy(of_layout), layout_first ? list_length(of_layout) : 0, header_ccsid(definition));
	ListCell *cell;

	candidates = lappend_int(candidates, CCSID_US_EBCDIC);
	foreach(cell, candidates)
		if (is_system_name(name, lfirst_int(cell)))
			return lfirst_int(cell);
	return 0;
}

/* Would a scan look for other bytes than the name has in its home CCSID? */
static bool
is_misread(const ObsDefinition *definition, const char *name, int home)
{
	const char *sought = encode_name(name, header_ccsid(definition));

	return sought == NULL || strcmp(sought, encode_name(name, home)) != 0;
}

static bool
is_name_option(const DefElem *option)
{
	return obs_slice_in(obs_slice(option->defname), "object library member");
}

/* Gives the table the layout's CCSID, if one of its names is only right in that. */
static void
adopt_ccsid(ObsDefinition *definition, List *of_layout)
{
	ListCell *cell;

	foreach(cell, definition->options)
	{
		DefElem *option = lfirst_node(DefElem, cell);
		const char *name = obs_trimmed(defGetString(option));
		int home = is_name_option(option) ? find_home(definition, name, of_layout) : 0;

		if (!list_member_int(of_layout, home) || !is_misread(definition, name, home))
			continue;
		definition->ccsid = home;
		obs_import_add_option(&definition->options, "ccsid", psprintf("%d", home));
		obs_definition_tell(
			definition, NOTICE, 0,
			psprintf("The name %s is taken to be in CCSID %d, as the file's fields are, "
					 "so the table has that ccsid.",
					 name, home));
		return;
	}
}

/* Spells an option's name for the table's CCSID, or warns that no entry can have it. */
static void
settle_name(ObsDefinition *definition, DefElem *option, List *of_layout)
{
	const char *name = obs_trimmed(defGetString(option));
	int header = header_ccsid(definition);
	int home = find_home(definition, name, of_layout);
	char *spelt = NULL;
	int length;

	if (home != 0 && !is_misread(definition, name, home))
		return;

	const char *bytes = home != 0 ? encode_name(name, home) : NULL;

	if (bytes != NULL &&
		obs_charset_to_server(obs_charset_get(header, false, false), (const uint8 *) bytes,
							  (int) strlen(bytes), false, &spelt, &length) == OBS_OK)
	{
		option->arg = (Node *) makeString(spelt);
		obs_definition_tell(
			definition, NOTICE, 0,
			psprintf("The name %s is taken to be in CCSID %d. In the table's CCSID, %d, "
					 "the same bytes are %s, so that is the option %s.",
					 name, home, header, spelt, option->defname));
	}
	else
		obs_definition_tell(
			definition, WARNING, 0,
			psprintf("%s is no system name in CCSID %d, so no entry will have it. Set "
					 "the option ccsid to that of the IBM i, or the option %s to the "
					 "name as the journal shows it.",
					 name, header, option->defname));
}

/* Would a scan accept the name as the option object, whether or not any entry has it? */
static bool
can_be_object(const ObsDefinition *definition, const char *name, List *of_layout)
{
	name = obs_trimmed(name);
	if (*name == '\0' || pg_mbstrlen(name) > SYSTEM_NAME_LENGTH)
		return false;
	return find_home(definition, name, of_layout) != 0 ||
		   (strpbrk(name, "*/") == NULL && encode_name(name, header_ccsid(definition)) != NULL);
}

void
obs_definition_add_journal_options(ObsDefinition *definition)
{
	const ObsImportRequest *request = definition->request;
	const char *object = definition->own_name != NULL ? definition->own_name : request->table;
	List *of_layout = layout_ccsids(definition);
	ListCell *cell;

	Assert(request->options.format == OBS_FORMAT_JOURNAL);
	if (!obs_import_is_told(request, "image_length"))
		obs_import_add_option(&definition->options, "image_length",
							  psprintf("%d", definition->table->record_length));
	if (!obs_import_is_told(request, "object") && request->options.entry == NULL)
	{
		if (object == NULL || !can_be_object(definition, object, of_layout))
		{
			obs_definition_fail(
				definition, 0,
				"The layout does not give the journaled file's system name, of up to 10 "
				"characters that the table's CCSID has. Set the option object.");
			return;
		}
		obs_import_add_option(&definition->options, "object", object);
	}
	if (!obs_import_is_told(request, "ccsid"))
		adopt_ccsid(definition, of_layout);
	foreach(cell, definition->options)
		if (is_name_option(lfirst_node(DefElem, cell)))
			settle_name(definition, lfirst_node(DefElem, cell), of_layout);
}
