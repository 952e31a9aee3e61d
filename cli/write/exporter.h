/* SPDX-License-Identifier: MIT */
/* The exports that make one file: each gathers what its sink is given, and writes at the end. */
#pragma once

#include "cli/model/selection.h"
#include "cli/write/budget.h"

#include <stdio.h>

/* Perfetto, speedscope and chrome://tracing all load a file of this size. */
#define CHROME_DEFAULT_SIZE "200M"

struct export_options {
	const struct selection *selection; /* or NULL */
	struct export_limits limits;       /* for chrome */
	bool without_values;               /* for chrome */
	bool by_thread, on_cpu;            /* for folded */
	bool samples;                      /* for folded and callgrind: even beside calls */
};

struct exporter {
	/* The options must outlive the sink. */
	struct sink *(*create)(const struct export_options *options, GError **error);
	/* After model_finish(). Errors of OUT are left for the caller to find. */
	bool (*write)(struct sink *sink, const struct model *model, FILE *out, GError **error);
	void (*destroy)(struct sink *sink);
};

extern const struct exporter chrome_exporter, folded_exporter, callgrind_exporter;
