/* SPDX-License-Identifier: MIT */
/* What works on this machine and for a program, and how to fix the rest. */
#pragma once

#include "cli/util/error.h"

#define SCHED_SUGGESTION "--sched records scheduling with no modules and no root"
#define KERNEL_RIGHT_MISSING \
	"that needs root, or membership of the 'tracing' group while root's lttng-sessiond runs"

enum verdict {
	VERDICT_OK,
	VERDICT_NOTE,    /* one feature is not available */
	VERDICT_WARNING, /* a recording will be poorer or slower */
	VERDICT_PROBLEM, /* there will be no recording */
};

struct finding {
	enum verdict verdict;
	const char *topic;
	char *text;
	const char *fix; /* or NULL */
};

/* An array of struct finding. */
GArray *findings_create(void);
void findings_add(GArray *findings, enum verdict verdict, const char *topic, const char *fix,
		  const char *format, ...) G_GNUC_PRINTF(5, 6);

/* Starts a daemon and a session, to see them work. False if nothing could be recorded. */
bool check_machine(GArray *findings);
/* Whether the library can get into the program. */
void check_loading(GArray *findings, const char *path);
/* Whether the program has calls to record, and names for them. */
void check_contents(GArray *findings, const char *path);
/* Prints those findings that cost no time and are certain to matter. PATH may be NULL. */
void warn_before_recording(const char *path, bool sampled);
