/* SPDX-License-Identifier: MIT */
/* The page's tables about waits. */
#pragma once

#include "cli/view/refs.h"
#include "cli/view/wait-log.h"

/* FIRST_SPAN is the row at which the waits begin in the table of spans. */
void wait_tables_pack(struct refs *refs, struct wait_log *log, const struct model *model,
		      size_t first_span);
