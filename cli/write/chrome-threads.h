/* SPDX-License-Identifier: MIT */
/* One run over a trace's sorted events, for the Chrome export. */
#pragma once

#include "cli/model/selection.h"
#include "cli/write/chrome-file.h"
#include "cli/write/sampled.h"

/* Gives FILE every row and event. SELECTION may be NULL. */
bool chrome_put_events(struct chrome_file *file, struct sorter *sorter, struct stretches *stretches,
		       const struct model *model, const struct selection *selection,
		       GError **error);
