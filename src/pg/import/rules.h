/*
 * rules.h
 *		The import option columns: definitions that change imported columns, or add new ones.
 */
#ifndef OBS_IMPORT_RULES_H
#define OBS_IMPORT_RULES_H

#include "pg/import/definition.h"

/* The ObsImportRules in the option's value. The request's table options must be known. */
extern List *obs_rules_parse(const ObsImportRequest *request, const char *text);

/* True if a rule has the name of this item of the layout, which is in UTF-8. */
extern bool obs_rules_name_item(const ObsImportRequest *request, const char *utf8);

/*
 * Gives each column its rule, and adds the columns of the other rules. "family" has the definitions
 * from the same layout, this one included, since a rule that names a field of any adds nothing.
 */
extern void obs_rules_apply(ObsDefinition *definition, List *family);

/* For a column that is made after that: only a rule with exactly its name applies. */
extern void obs_rules_apply_by_name(ObsDefinition *definition, ObsDefinitionColumn *column);

#endif
