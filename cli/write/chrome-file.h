/* SPDX-License-Identifier: MIT */
/*
 * The events of the Trace Event Format as text, under a size budget. A first run only measures,
 * and finds the shortest duration that can be kept; a second writes.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* The weight of an event that no budget drops. A slice's weight is its duration. */
#define CHROME_KEEP INT64_MAX
/* Durations are classed by two leading digits, so that a threshold is a round number. */
#define CHROME_CLASSES (19 * 100)

struct chrome_row {
	int32_t pid, tid;
};

struct chrome_file {
	FILE *out; /* NULL while measuring */
	GString *text;
	bool started; /* an event has been written */
	int64_t threshold_ns;
	GString *other_data; /* more members of that object, each after a comma */
	uint64_t flows;
	uint64_t kept_bytes, bytes[CHROME_CLASSES];
};

void chrome_file_init(struct chrome_file *file);
void chrome_file_deinit(struct chrome_file *file);
/* After the measuring: sets the threshold. False if even with no slices it is larger. */
bool chrome_file_fit(struct chrome_file *file, uint64_t max_size);
void chrome_file_begin(struct chrome_file *file, FILE *out);
void chrome_file_end(struct chrome_file *file, uint64_t lost_events);

/* NAME is a JSON string with its quotes. ARGS is a JSON object, or NULL. */
void chrome_slice(struct chrome_file *file, struct chrome_row row, const char *category,
		  const char *name, int64_t start_ns, int64_t end_ns, const char *args);
void chrome_instant(struct chrome_file *file, struct chrome_row row, const char *category,
		    const char *name, int64_t time_ns, const char *args, int64_t weight);
/* Each end gets an instant too, as viewers attach an arrow only to an event. */
void chrome_arrow(struct chrome_file *file, const char *category, const char *name,
		  struct chrome_row from, int64_t from_ns, struct chrome_row to, int64_t to_ns,
		  int64_t weight);
/* KIND is "thread" or "process". Here NAME is plain text. */
void chrome_name_row(struct chrome_file *file, struct chrome_row row, const char *kind,
		     const char *name, int64_t sort_index);
