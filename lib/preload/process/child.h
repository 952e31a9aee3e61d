/* SPDX-License-Identifier: MIT */
/* Makes the library's state that of a forked child. */
#pragma once

#include "lib/preload/threads/thread.h"

/* Before a fork: takes the locks of all that the child keeps, and notes THREAD as its creator. */
void child_expect(const struct thread *thread);
void child_resume_parent(void);
/*
 * THREAD, the caller's record, becomes the only one, but is not listed yet. Shielded. False if
 * there is no memory, and the child cannot be traced.
 */
bool child_become(struct thread *thread, bool new_namespace);

/* The caller finds itself in a child that was forked without the fork handlers. */
void child_notice_raw_fork(void);
