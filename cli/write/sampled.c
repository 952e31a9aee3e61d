/* SPDX-License-Identifier: MIT */
/* What the exports share about samples. */
#include "cli/write/sampled.h"

#include "cli/util/error.h"

const struct function unknown_callers = { .id = UINT32_MAX, .name = UNKNOWN_CALLERS_NAME };

bool export_shows_samples(const struct export_options *options, const struct model *model,
			  bool has_calls)
{
	(void) options;
	return model->sampled && !has_calls;
}
