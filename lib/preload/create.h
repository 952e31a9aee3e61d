/* SPDX-License-Identifier: MIT */
/* Thread creation. */
#pragma once

#include <stdbool.h>

/* Whether the program has more than one thread of its own, as far as can be told. */
bool create_has_threads(void);

/* Starts a detached thread of the library's own. Call when shielded, so that it takes no signal. */
bool create_helper(void *(*start)(void *) );
