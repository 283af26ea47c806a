/*
 * guard.c
 *		Runs code that can refuse a value only by raising an error.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/resowner.h"

#include "pg/compat/compat.h"
#include "pg/value/guard.h"

/*
 * Types refuse text with all sorts of SQLSTATEs: tsvector with a syntax error, hstore with an
 * internal one, a domain's function with its own. So we list those that are not about the value.
 */
static bool
is_about_the_value(int sqlstate)
{
	switch (ERRCODE_TO_CATEGORY(sqlstate))
	{
		case ERRCODE_CONNECTION_EXCEPTION:
		case ERRCODE_INVALID_TRANSACTION_STATE:
		case ERRCODE_TRANSACTION_ROLLBACK:
		case ERRCODE_INSUFFICIENT_RESOURCES:
		case ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE:
		case ERRCODE_OPERATOR_INTERVENTION:
		case ERRCODE_SYSTEM_ERROR:
			return false;
		default:
			return sqlstate != ERRCODE_INSUFFICIENT_PRIVILEGE &&
				   sqlstate != ERRCODE_DATA_CORRUPTED && sqlstate != ERRCODE_INDEX_CORRUPTED;
	}
}

ErrorData *
obs_guard_call(void (*work)(void *argument), void *argument, bool recover)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	/*
	 * A scan that needs to recover keeps its own statement out of parallel mode. It can still be in
	 * a function that a parallel query calls, and there an error must end the query.
	 */
	bool roll_back = recover && (OBS_PARALLEL_SUBTRANSACTIONS || !IsInParallelMode());

	if (roll_back)
		BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);

	PG_TRY();
	{
		work(argument);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();

	if (roll_back && error)
		RollbackAndReleaseCurrentSubTransaction();
	else if (roll_back)
		ReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;

	if (error && !is_about_the_value(error->sqlerrcode))
		ReThrowError(error);
	if (error && recover && !roll_back)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_TRANSACTION_STATE),
				 errmsg("a value that its type refuses cannot be passed over in a parallel query"),
				 errhint("Mark the function that reads the foreign table PARALLEL UNSAFE.")));
	return error;
}
