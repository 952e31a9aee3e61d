/* SPDX-License-Identifier: MIT */
/* What the exports share about samples. */
#pragma once

#include "cli/write/exporter.h"

/* Stands above a sample that is not `rooted`. It is no function of the model, and its id no index.
 */
extern const struct function unknown_callers;

/* For a format that holds either calls or samples. Says so if that leaves the samples out. */
bool export_shows_samples(const struct export_options *options, const struct model *model,
			  bool has_calls);
