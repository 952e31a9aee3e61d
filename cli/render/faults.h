/* SPDX-License-Identifier: MIT */
/* Which thread a fatal signal came from, as text and JSON. */
#pragma once

#include "cli/render/json.h"
#include "cli/render/terminal.h"

/* As in "SIGSEGV at address 0x0 in strlen"; with no function if STACK, unless NULL, has it. */
char *fault_label(const struct fault *fault, const struct call_path *stack);
/*
 * Of a process that a signal killed: a sentence that names the thread, or says that it is unknown.
 * STACK is that thread's. The strings are not yet printable.
 */
char *death_label(const struct process *process, const struct call_path *stack);
/* The members `faulted` and `fault`. */
void json_fault(struct json *json, const struct thread *thread);
