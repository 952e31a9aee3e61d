/* SPDX-License-Identifier: MIT */
/*
 * Errors are GError values that travel up to main(), which prints them once.
 * The code of an error is the exit status that it causes.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define THREADLINE_ERROR (threadline_error_quark())

enum exit_status {
	STATUS_DONE = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2,
	STATUS_SLOWER = 3, /* report --fail-above */
	/* As env(1), for the commands that run a program. */
	STATUS_OWN_FAILURE = 125,
	STATUS_CANNOT_RUN = 126,
	STATUS_NOT_FOUND = 127,
};

GQuark threadline_error_quark(void);

/* These set *error and are false, so that a caller can `return fail(...)`. */
#define fail_with(error, status, ...) \
	(g_set_error(error, THREADLINE_ERROR, status, __VA_ARGS__), false)
#define fail(error, ...) fail_with(error, STATUS_FAILED, __VA_ARGS__)
#define fail_usage(error, ...) fail_with(error, STATUS_USAGE, __VA_ARGS__)
/* Appends ": " and the text for errno. */
#define fail_errno(error, ...) (set_errno_error(error, __VA_ARGS__), false)

void set_errno_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Print "threadline: [warning: ]TEXT" on standard error, with control characters escaped. */
void notice(const char *format, ...) G_GNUC_PRINTF(1, 2);
void warning(const char *format, ...) G_GNUC_PRINTF(1, 2);
