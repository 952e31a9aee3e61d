/* SPDX-License-Identifier: MIT */
/* The Chrome export's row for the samples of each thread, which follows the row of its calls. */
#pragma once

#include "cli/write/chrome-file.h"
#include "cli/write/labels.h"
#include "cli/write/sampled.h"

/* ROWS are the struct thread_row of the threads that are shown. Nothing lies before BEGIN_NS. */
bool chrome_put_samples(struct chrome_file *file, struct stretches *stretches,
			struct labels *labels, const GArray *rows, int64_t begin_ns,
			GError **error);
