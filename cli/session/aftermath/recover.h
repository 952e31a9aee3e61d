/* SPDX-License-Identifier: MIT */
/* Completes a recording with what its processes could not tell LTTng themselves. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct process_end {
	pid_t pid;
	int wait_status;
	uint64_t time_ns; /* CLOCK_MONOTONIC */
};

/* What is known beside the spool. */
struct aftermath {
	const struct process_end *ends;
	size_t end_count;
	/* If so, a death inside a tracepoint is no loss in itself, and the losses are counted. */
	bool rings_rescued;
	unsigned int ring_losses;
};

/*
 * Writes a small trace of threadline:* events to TRACE_DIRECTORY/recovered, if there are any: the
 * unsent calls of dead processes, deaths by signal, and for a flight recording the processes,
 * modules and threads whose own events may have been overwritten. The spool is only read.
 */
bool spool_recover(const char *spool, const char *trace_directory,
		   const struct aftermath *aftermath, GError **error);
