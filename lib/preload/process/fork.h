/* SPDX-License-Identifier: MIT */
/* The fork handlers, which carry the library and its output into a child. */
#pragma once

#include <stdbool.h>

void fork_init(void);
/* Whether the caller holds the library's locks for a fork, as in a handler older than ours. */
bool fork_holds_locks(void);

/* Around a function of libc's that forks. The second returns RESULT, and leaves errno alone. */
void fork_before_wrapped(void);
int fork_after_wrapped(int result);
