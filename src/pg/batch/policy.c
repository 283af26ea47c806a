/*
 * policy.c
 *		What on_error, reject_limit and log_verbosity mean, for one scan of a table.
 */
#include "postgres.h"

#include "pg/batch/policy.h"
#include "pg/record/problem.h"
#include "pg/record/values.h"

void
obs_policy_init(ObsPolicy *policy, const ObsLayout *layout)
{
	*policy = (ObsPolicy){layout, &policy->own_counts};
	obs_counts_init(policy->counts, NULL);
}

/*
 * If bad records are passed over, neither the rows nor their count may depend on the query. And a
 * child that has no parent is a bad record under any policy.
 */
bool
obs_policy_judges(const ObsPolicy *policy, const ObsField *field)
{
	if (policy->layout->options.on_error == OBS_ON_ERROR_STOP)
		return field->parent_rule && field->parent_rule->witness == field;
	return obs_field_can_be_bad(field);
}

static uint64
rejected_in_this_pass(ObsPolicy *policy)
{
	return pg_atomic_read_u64(&policy->counts->rejected) -
		   pg_atomic_read_u64(&policy->counts->rejected_before);
}

static void
count_bad_record(ObsPolicy *policy, const ObsRecord *record, const ObsProblem *problem)
{
	const ObsOptions *options = &policy->layout->options;

	if (options->log_verbosity == OBS_LOG_VERBOSE)
		obs_problem_report(NOTICE, policy->layout, record, problem);

	pg_atomic_fetch_add_u64(&policy->counts->rejected, 1);
	if (options->reject_limit != OBS_UNSET &&
		rejected_in_this_pass(policy) > (uint64) options->reject_limit)
		ereport(ERROR,
				(errcode(ERRCODE_DATA_EXCEPTION),
				 errmsg("foreign table \"%s\" has more bad records than its reject_limit of %d",
						policy->layout->name, options->reject_limit),
				 errhint("obs_check() lists every bad field."),
				 obs_errcontext_record(record->file_name, record->number, record->offset)));
}

bool
obs_policy_apply(ObsPolicy *policy, const ObsRecord *record, const ObsProblem *problem,
				 bool of_whole_record, bool first)
{
	ObsOnError on_error = policy->layout->options.on_error;
	bool set_null = on_error == OBS_ON_ERROR_SET_NULL && !of_whole_record;

	if (on_error == OBS_ON_ERROR_STOP || (set_null && obs_field_refuses_null(problem->field)))
		obs_problem_report(ERROR, policy->layout, record, problem);
	if (first)
		count_bad_record(policy, record, problem);
	return set_null;
}

void
obs_policy_next_pass(ObsPolicy *policy)
{
	policy->most_rejected = Max(policy->most_rejected, rejected_in_this_pass(policy));
	if (policy->counts == &policy->own_counts)
		obs_counts_next_pass(policy->counts);
}

void
obs_policy_share(ObsPolicy *policy, ObsCounts *shared)
{
	if (shared == NULL)
		obs_counts_init(&policy->own_counts, policy->counts);
	policy->counts = shared ? shared : &policy->own_counts;
}

/* With a wrong CCSID or offset nothing matches, and an empty result would look like an answer. */
static void
mention_no_match(ObsPolicy *policy)
{
	const ObsLayout *layout = policy->layout;

	if (!policy->saw_every_record || pg_atomic_read_u64(&policy->counts->read) == 0)
		return;
	if (pg_atomic_read_u64(&policy->counts->matched) > 0)
	{
		if (pg_atomic_read_u64(&policy->counts->images) == OBS_IMAGE_WAS_NEEDED &&
			layout->matches == NIL)
			ereport(NOTICE, (errmsg("the image columns of \"%s\" are all NULL, since no entry for "
									"its object has a row",
									layout->name),
							 errhint("To read the data of other entries, such as a data area's, "
									 "set the option entry.")));
	}
	else if (layout->options.entry && layout->matches == NIL)
		ereport(NOTICE,
				(errmsg("no entry %s is a row of \"%s\"", layout->options.entry, layout->name)));
	else
		ereport(
			NOTICE,
			(layout->matches != NIL
				 ? errmsg("the match of \"%s\" leaves out every record", layout->name)
				 : errmsg("no entry names the object of \"%s\"", layout->name),
			 errhint(
				 "If there should be rows, check the option ccsid and %s.",
				 layout->matches != NIL
					 ? "the field's offset"
					 : (layout->has_span
							? "the options object, library, member, valid_after and valid_through"
							: "the options object, library and member"))));
}

void
obs_policy_report(ObsPolicy *policy)
{
	const ObsLayout *layout = policy->layout;
	unsigned long long count = Max(policy->most_rejected, rejected_in_this_pass(policy));

	if (layout->options.log_verbosity == OBS_LOG_SILENT)
		return;
	mention_no_match(policy);
	if (count > 0)
		ereport(NOTICE,
				(layout->options.on_error == OBS_ON_ERROR_IGNORE
					 ? errmsg_plural("%llu bad record of \"%s\" was skipped",
									 "%llu bad records of \"%s\" were skipped", count, count,
									 layout->name)
					 : errmsg_plural(
						   "%llu bad record of \"%s\" had fields set to NULL or was skipped",
						   "%llu bad records of \"%s\" had fields set to NULL or were skipped",
						   count, count, layout->name)));
}
