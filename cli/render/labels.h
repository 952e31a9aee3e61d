/* SPDX-License-Identifier: MIT */
/* How threads, functions and signals are named in text. The strings are not yet printable. */
#pragma once

#include "cli/analysis/fold.h"
#include "cli/render/terminal.h"

/* Its name; failing that its program's, for a main thread; failing that "thread". */
const char *thread_name(const struct thread *thread);
/* "worker-1 (tid 4711)" */
char *thread_label(const struct thread *thread);
/* Its name, without template arguments and parameters if it is too long to read with them. */
char *function_label(const struct function *function);
char *function_label_without_parameters(const struct function *function);
/* "parser.c:120", or "" */
char *function_place(const struct function *function);
/* "main > serve > spawn"; only the innermost LIMIT functions, after "... > ". */
char *path_label(const struct call_path *path, uint32_t limit);
/* As a shell would take it: "sh -c 'exit 3'"; or "" */
char *command_label(const struct process *process);
/* "SIGSEGV" */
char *signal_label(int signal);
/* Sorted numbers, with runs joined: "0-3,8". Past LIMIT runs it ends in "...". */
char *ranges_label(GArray *numbers, guint limit);
/* The tids of a group's threads, as ranges_label(). */
char *group_tids_label(const struct thread_group *group, guint limit);

/* The tree's lines to the left of a group: on its own row, or with BELOW on the rows under it. */
void append_branches(const struct terminal *terminal, GString *line,
		     const struct thread_group *group, bool below);
/* Its name and size, and for a process's first thread the pid and how the process ended. */
void append_group_name(const struct terminal *terminal, GString *line,
		       const struct thread_group *group);
/* "serve took 212.05 ms on worker (tid 4711), until 1.50 s"; NULL if no call was too slow. */
char *trigger_label(const struct model *model);
/* As in "--light counted 1,234 calls of 2 muted functions, ...: f, g"; NULL if there are none. */
char *muted_label(const struct model *model);
