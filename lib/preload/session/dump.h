/* SPDX-License-Identifier: MIT */
/* The state dump. Call all of this when shielded. */
#pragma once

#include "lib/format/events.h"
#include "lib/preload/state/facts.h"

#include <stdbool.h>

/* The process, its filters, modules and threads; as start events if FIRST. */
void dump_facts(bool first);
/* Then every thread's unsent calls and its stack. */
void dump_stacks(void);
/* Returns once no thread can finish more than the hook that it is in. */
void dump_close_gates(void);

/* Emits process_start or statedump_process. */
void dump_process(const struct process_facts *facts, enum event_id id);
/* Tells the sessions how many calls were dropped since the last time, if any. */
void dump_dropped(void);
