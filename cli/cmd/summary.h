/* SPDX-License-Identifier: MIT */
/* The one pass over a finished recording that saves its symbols and learns what to tell of it. */
#pragma once

#include "cli/analysis/stacks.h"

#include <stdio.h>

struct summary {
	uint64_t threads; /* the program's own */
	uint64_t calls;
	/* Has the processes, the losses, the completeness, and the filters with their `matched`. */
	struct model *model;

	struct stacks *stacks; /* its own */
};

/* Fails if DIRECTORY cannot be read. If only the symbols cannot be saved, it warns. */
struct summary *summarize_recording(const char *directory, GError **error);
void summary_destroy(struct summary *summary);
typedef struct summary Summary;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summary, summary_destroy)

/*
 * Prints, briefly, where the threads were in each process that a signal killed. KILLED_PID names
 * one more such process, of whose death only the caller knows; or is ID_UNKNOWN.
 */
void summary_print_deaths(const struct summary *summary, int64_t killed_pid, FILE *out);
