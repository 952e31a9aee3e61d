/* SPDX-License-Identifier: MIT */
/* Which thread a fatal signal came from, as text and JSON. */
#pragma once

#include "cli/render/json.h"
#include "cli/render/terminal.h"

/* As in "SIGSEGV at address 0x0 in decode". The strings are not yet printable. */
char *fault_label(const struct fault *fault);
/* Of a process that a signal killed: a sentence that names the thread, or says why it cannot. */
char *death_label(const struct process *process);
/* The members `faulted` and `fault`. */
void json_fault(struct json *json, const struct thread *thread);
