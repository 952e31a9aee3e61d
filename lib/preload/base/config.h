/* SPDX-License-Identifier: MIT */
/* The THREADLINE_* variables, read when the library starts; and the filters of `record --pid`. */
#pragma once

#include "lib/format/patch.h"
#include "lib/preload/base/base.h"

#define CONFIG_PATTERNS_MAX 256
#define CONFIG_TEXT_MAX 16384
#define CONFIG_REJECTS_MAX 8

enum verdict {
	VERDICT_NONE = 0,
	VERDICT_SKIP = 1 << 0,
	VERDICT_ONLY = 1 << 1,
	VERDICT_TRIGGER = 1 << 2,
	VERDICT_KEEP = 1 << 3,
	VERDICT_ARGS = 1 << 4, /* by the plan, and not by a pattern */
	/* The first three again, for late filters. A function may have had frames before those. */
	VERDICT_LATE_SKIP = 1 << 5,
	VERDICT_LATE_ONLY = 1 << 6,
	VERDICT_LATE_TRIGGER = 1 << 7,
};

#define VERDICT_LATE(verdict) ((verdict) *VERDICT_LATE_SKIP)
#define VERDICT_ANY(verdict) ((verdict) | VERDICT_LATE(verdict))

struct pattern {
	const char *glob;
	enum verdict verdict;
	bool late;
	bool matched; /* under the module lock */
};

/* What late filters replace or add to. */
struct own_filters {
	uint32_t max_depth;
	uint64_t min_duration_ns, trigger_ns;
	const char *min_duration_text, *max_depth_text;
	bool has_only;
	size_t pattern_count, reject_count, text_used;
};

/* Late filters change it under the module lock, while hooks read it: see docs/concurrency.md. */
struct config {
	uint32_t batch_size;
	uint32_t max_depth; /* UINT32_MAX if unset */
	uint64_t min_duration_ns;
	uint64_t trigger_ns;
	const char *min_duration_text, *max_depth_text; /* or NULL */
	const char *log;                                /* or NULL */
	const char *spool;                              /* or NULL */
	const char *planner;                            /* or NULL */
	bool libcalls, has_args;
	bool flight;
	bool light;
	bool allow_counter;
	bool has_only;
	uint32_t generation; /* counts the changes by late filters */
	uint64_t late_ticks; /* when they last came; no earlier call has a `start` to go by */
	struct own_filters own;

	struct pattern patterns[CONFIG_PATTERNS_MAX];
	size_t pattern_count;
	struct pattern patches[PLAN_PATTERNS_MAX]; /* with no verdict, and then VERDICT_ARGS */
	size_t patch_count;
	/* Names of variables whose values were not understood; they are told in the trace. */
	const char *rejects[CONFIG_REJECTS_MAX];
	size_t reject_count;

	/* Copies, since programs overwrite their environment to set their title. */
	char text[CONFIG_TEXT_MAX];
	size_t text_used;
	const char *names; /* of symbols, as the command demangled them; or NULL */
};

extern HIDDEN struct config config;

/* LOOKUP is getenv(), or stands in for it. */
void config_read(struct config *settings, char *(*lookup)(const char *name));
/* Patterns are added to those in force, and limits replace them. Drop them before the next. */
void config_add_late_filters(struct config *settings, char *(*lookup)(const char *name));
void config_drop_late_filters(struct config *settings);
