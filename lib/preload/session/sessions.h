/* SPDX-License-Identifier: MIT */
/* What the sessions want of this process, and bringing them up to date when that changes. */
#pragma once

#include "lib/preload/output/output.h"

/* Starts following, and describes the process to the sessions that already run. */
void sessions_start(void);
/* For the output to call. */
void sessions_review(enum occasion occasion);
/* In a forked child, until the output works again and sessions_start() is called. */
void sessions_suspend(void);

/* In a child that LTTng does not know of. */
void sessions_keep_packed_only(void);

/* Of enum encoding. It changes only before a dump or a closing of every gate. */
uint32_t sessions_encodings(void);
/* Whether a running session has any of our events enabled. */
bool sessions_any(void);
