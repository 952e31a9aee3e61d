/* SPDX-License-Identifier: MIT */
/* The helper thread that sends what quiet threads have recorded. It sleeps while no session runs.
 */
#pragma once

/* Starts it the first time. Call when shielded. */
void flusher_wake(void);
void flusher_after_fork(void);
