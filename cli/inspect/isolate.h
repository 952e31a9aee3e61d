/* SPDX-License-Identifier: MIT */
/* Runs a job that uses libbabeltrace2, which damaged input can crash, in a process of its own. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* Writes its result to OUT and its warnings, one a line, to WARNINGS. */
typedef bool isolated_job(void *data, FILE *out, FILE *warnings, GError **error);

/*
 * After a crash the job runs again, and the call that crashed just fails (cli/read/ctf/guard.h).
 * Only what the last run wrote is passed on, and only if it succeeded.
 */
bool isolate(isolated_job *job, void *data, GError **error);
