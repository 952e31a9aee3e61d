/* SPDX-License-Identifier: MIT */
/*
 * What the collector calls the tasks of a process in another pid namespace. A trace has only the
 * collector's own numbers, which are those of the kernel's and the scheduler's events beside it.
 */
#pragma once

#include "cli/collector/arena.h"

/* The process that calls itself OWN_PID, and has mapped this extent; or 0. */
int32_t identity_find_process(uint32_t extent, int32_t own_pid);
/* The thread or child of process PID that calls itself OWN_ID; or 0. */
int32_t identity_find_relative(int32_t pid, int32_t own_id);
/* The thread of PARENT that has CHILD as its child; or 0. */
int32_t identity_find_creator(int32_t parent, int32_t child);

/* Unlike process_is_running(), these take a task that /proc hides from us for one that runs. */
bool process_is_gone(int32_t pid);
bool thread_is_gone(int32_t pid, int32_t tid);
