/*
 * guard.h
 *		Runs code that can refuse a value only by raising an error: an input function, or a domain's
 *		constraint.
 */
#ifndef OBS_VALUE_GUARD_H
#define OBS_VALUE_GUARD_H

/*
 * Calls "work", and returns NULL, or the error by which it refused the value. Errors that say
 * nothing about the value, such as a cancel, pass through.
 *
 * With "recover", the work runs in a subtransaction, and the caller may go on after a refusal.
 * Without it nothing has been rolled back, and the caller must raise an error of its own.
 */
extern ErrorData *obs_guard_call(void (*work)(void *argument), void *argument, bool recover);

#endif
