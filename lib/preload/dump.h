/* SPDX-License-Identifier: MIT */
/* The state dump. Call all of this when shielded. */
#pragma once

#include "lib/preload/thread.h"

/* The process, its filters, modules and threads; as start events if FIRST. */
void dump_facts(bool first);
/* Then every thread's unsent calls and its stack. */
void dump_stacks(void);
/* Returns once no thread can finish more than the hook that it is in. */
void dump_close_gates(void);

/* With the thread's lock held, and its gate closed: */
/* its part of the current dump, unless that is done; */
void dump_thread_if_due(struct thread *thread);
/* its stack alone. */
void dump_stack(struct thread *thread);

/* A new thread owes nothing to the dumps before its start. */
void dump_excuse(struct thread *thread);
