/* SPDX-License-Identifier: MIT */
/* The helper thread that sends what quiet threads have recorded, while a session runs. */
#pragma once

#include <stdbool.h>

/* It sleeps while it is not wanted. */
void flusher_set_wanted(bool wanted);
/* Unless it runs already. Call when shielded, so that it takes no signal. */
void flusher_start(void);
/* Before the process ends: a kernel trace must learn that the thread which it saw is a helper. */
void flusher_await_start(void);
void flusher_after_fork(void);
