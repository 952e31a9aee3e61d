/* SPDX-License-Identifier: MIT */
/* Small things that session control needs from the system: time limits, /proc, directory trees. */
#pragma once

#include "cli/util/error.h"

#include <stdint.h>
#include <sys/types.h>

#define NS_PER_MS INT64_C(1000000)

int64_t monotonic_ns(void);
int64_t deadline_in(int milliseconds);
/* For poll(): 0 once the deadline has passed. */
int milliseconds_until(int64_t deadline);
/* Sleeps for one short step of a polling loop; false, at once, if the deadline has passed. */
bool pause_before(int64_t deadline);

/* The first line of a small file such as a sysctl, or NULL. */
char *read_first_line(const char *path);

struct process_status {
	pid_t pid, parent, session;
	char state; /* as ps(1) shows it */
	char name[16];
	int cpu; /* that it last ran on */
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
/* The tids of a process, as pid_t. */
GArray *process_threads(pid_t pid);

/* Calls VISIT for each regular file below a directory. Follows no symbolic link. */
void walk_files(const char *directory, void (*visit)(const char *path, void *data), void *data);
uint64_t tree_size(const char *directory);
/* The free bytes of /dev/shm; UINT64_MAX if it has no limit, or that is unknown. */
uint64_t shared_memory_free(void);

/* A place relative to the prefix that the running executable is in; NULL if nothing is there. */
char *find_installed(const char *relative_path);

/* Forks a helper that has its own process session and gets a signal when this process ends. */
pid_t fork_helper(int death_signal);
void close_descriptors_from(int first);
void close_descriptor(int *fd);

/* Unix sockets that never block. Each returns a descriptor, or -1 with errno. */
int socket_listen(const char *path, int type);
int socket_connect(const char *path, int type);
/* Like recv(), with a time limit. */
ssize_t socket_receive(int fd, void *buffer, size_t size, int limit_ms);
