/* SPDX-License-Identifier: MIT */
/* Waits in progress and deadlocks, for every command that shows them. */
#pragma once

#include "cli/analysis/blocked.h"
#include "cli/render/json.h"
#include "cli/render/terminal.h"

/* "big_lock", "used in queue_push" or "worker (tid 4711)"; failing all that, its address. */
char *wait_object_name(const struct process *process, const struct wait_event *wait);
/* The same, but "0x5580 (used in queue_push)": two objects on the heap may be used in one place. */
char *wait_object_label(const struct process *process, const struct wait_event *wait);
/* "waits on mutex big_lock, held by worker (tid 4711)" */
char *blocked_label(const struct blocked_thread *entry);
/* CYCLES is from blocked_deadlocks(). Each comes after an empty line. */
void deadlocks_print_text(const GPtrArray *cycles, const struct terminal *terminal);

/* The members kind, name, address, start_ns, stack and holder_tids. */
void json_blocked(struct json *json, const struct blocked_thread *entry);
/* The member deadlocks. */
void json_deadlocks(struct json *json, const GPtrArray *cycles);
/* The member address, in hexadecimal; null for a join. */
void json_wait_address(struct json *json, const struct wait_event *wait);
/* An object with tid, held_ns and stack. */
void json_hold(struct json *json, const char *key, const struct hold *hold);
