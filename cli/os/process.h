/* SPDX-License-Identifier: MIT */
/* What /proc says of processes, and how to fork a helper. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct process_status {
	pid_t pid, parent, session;
	char state; /* as ps(1) shows it */
	char name[16];
	int cpu;              /* that it last ran on */
	uint64_t start_ticks; /* of the clock since boot */
};

bool process_status_read(pid_t pid, struct process_status *status);
bool thread_status_read(pid_t pid, pid_t tid, struct process_status *status);
/* True for as long as any of its threads is. */
bool process_is_running(pid_t pid);
/* The last number on the line that starts with KEY in /proc/PID/status, or -1. */
long process_status_number(pid_t pid, const char *key);
/* The pid that a process sees for itself, which is what LTTng knows it by. */
pid_t process_inner_pid(pid_t pid);
/* A struct process_status for each child of PARENT, unreaped ones included. */
GArray *process_children(pid_t parent);
/* Through any thread, as the files of a main thread that has exited are empty. NULL if refused. */
char *process_read_file(pid_t pid, const char *name, size_t *length);
/* These give arrays of pid_t: a process and then its descendants; all processes; the children of
 * one thread; and tids. */
GArray *process_family(pid_t pid);
GArray *process_list(void);
GArray *thread_children(pid_t pid, pid_t tid);
GArray *process_threads(pid_t pid);

/* Forks a helper that has its own process session and gets a signal when this process ends. */
pid_t fork_helper(int death_signal);
/* Kills and reaps it, unless it has been reaped already, and its pid may be another's. */
void end_helper(pid_t helper);
void close_descriptors_from(int first);
