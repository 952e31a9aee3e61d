/* SPDX-License-Identifier: MIT */
/* Follows LTTng's sessions. */
#pragma once

#include "lib/preload/output/tracer.h"

/* The first comes before the second. REVIEW is then called on LTTng's listener thread. */
void lttng_sessions_init(void (*review)(enum occasion occasion));
void lttng_sessions_follow(void);
