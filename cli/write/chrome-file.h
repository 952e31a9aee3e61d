/* SPDX-License-Identifier: MIT */
/*
 * The events of the Trace Event Format as text, under a size budget. A first run only measures,
 * and finds the shortest duration that can be kept; a second writes.
 */
#pragma once

#include "cli/write/budget.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct chrome_row {
	int32_t pid, tid;
};

/* The femtoseconds only part times that would be equal, and may be negative. */
struct chrome_time {
	int64_t ns;
	int32_t fs;
};

struct chrome_look {
	const char *category; /* or NULL */
	const char *name;     /* a JSON string with its quotes */
	bool always_kept;
	/*
	 * Of a call, or NULL; chrome_slice() drops the reference. No other slice has `args`, as
	 * speedscope shows them as a part of its name.
	 */
	GBytes *values;
};

struct chrome_slice {
	struct chrome_look look;
	struct chrome_time start, end;
	unsigned int depth; /* from 1 */
};

struct chrome_file {
	FILE *out; /* NULL while measuring */
	GString *text;
	bool started; /* an event has been written */
	int64_t threshold_ns;
	GString *other_data; /* more members of that object, each after a comma */
	uint64_t flows;
	unsigned int deepest; /* of the slices written */
	struct budget budget;
};

void chrome_file_init(struct chrome_file *file, int64_t min_duration_ns);
void chrome_file_deinit(struct chrome_file *file);
/* After the measuring: raises the threshold if need be, with a warning. */
void chrome_file_fit(struct chrome_file *file, uint64_t max_size);
void chrome_file_begin(struct chrome_file *file, FILE *out);
void chrome_file_end(struct chrome_file *file, uint64_t lost_events);

void chrome_slice(struct chrome_file *file, struct chrome_row row,
		  const struct chrome_slice *slice);
/* NAME is a JSON string with its quotes. ARGS is a JSON object, or NULL. */
void chrome_instant(struct chrome_file *file, struct chrome_row row, const char *category,
		    const char *name, int64_t time_ns, const char *args, int64_t weight);
/* Each end gets an instant too, as viewers attach an arrow only to an event. */
void chrome_arrow(struct chrome_file *file, const char *category, const char *name,
		  struct chrome_row from, int64_t from_ns, struct chrome_row to, int64_t to_ns,
		  int64_t weight);
/* KIND is "thread" or "process". Here NAME is plain text. */
void chrome_name_row(struct chrome_file *file, struct chrome_row row, const char *kind,
		     const char *name, int64_t sort_index);
