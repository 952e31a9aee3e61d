/* SPDX-License-Identifier: MIT */
/* The page's tables about waits. */
#pragma once

#include "cli/view/refs.h"
#include "cli/view/wait-log.h"

void wait_tables_pack(struct refs *refs, struct wait_log *log, const struct model *model);
