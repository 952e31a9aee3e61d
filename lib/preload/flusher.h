/* SPDX-License-Identifier: MIT */
/* The helper thread that sends what quiet threads have recorded, while a session runs. */
#pragma once

/* Starts it the first time. Call when shielded. */
void flusher_wake(void);
/* Before the process ends: a kernel trace must learn that the thread which it saw is a helper. */
void flusher_await_start(void);
void flusher_after_fork(void);
