/* SPDX-License-Identifier: MIT */
/* Thread creation. */
#pragma once

#include <stdbool.h>

/* Starts a detached thread of the library's own. Call when shielded, so that it takes no signal. */
bool create_helper(void *(*start)(void *) );
