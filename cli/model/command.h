/* SPDX-License-Identifier: MIT */
/*
 * A process's arguments as one text, which is how events carry them: each is followed by a space,
 * and has a backslash before its own spaces and backslashes.
 */
#pragma once

#include "cli/model/objects.h"

/* NULL or an empty TEXT makes the command unknown. */
void process_set_command(struct process *process, const char *text, bool cut);
/* To be freed; empty if the command is unknown. */
char *process_command_text(const struct process *process);
