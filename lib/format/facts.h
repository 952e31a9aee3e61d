/* SPDX-License-Identifier: MIT */
/*
 * What the library knows of a process, its modules and its threads. The threadline:* events and
 * the spool both carry these. Times are nanoseconds of CLOCK_MONOTONIC, the trace's clock.
 */
#pragma once

#include "lib/format/events.h"

/* These keep every event within the smallest sub-buffer, which is 4 KiB. */
#define FACTS_FRAMES_MAX 256
#define FACTS_PATH_MAX 3072
#define FACTS_BUILD_ID_MAX 64

enum process_flag {
	PROCESS_FORKED = 1 << 0,        /* runs its parent's image */
	PROCESS_FOREIGN_HOOKS = 1 << 1, /* another library's hooks come before ours */
	PROCESS_FLIGHT = 1 << 2,        /* old calls are overwritten on purpose */
	PROCESS_NO_COUNTER = 1 << 3,    /* ticks are nanoseconds of the trace's clock */
};

struct process_facts {
	int32_t pid, ppid;
	uint32_t flags;
	uint64_t birth; /* the kernel's start time, which exec keeps and a reused pid does not */
	uint64_t image_time; /* when this image began; exec changes it */
	char executable[FACTS_PATH_MAX];
};

struct module_facts {
	uint64_t start, size;
	uint64_t bias; /* an address in the process less the same in the ELF file */
	char build_id[2 * FACTS_BUILD_ID_MAX + 1]; /* hexadecimal; may be empty */
	char path[FACTS_PATH_MAX];
};

enum thread_flag {
	THREAD_HELPER = 1 << 0,  /* belongs to the library or to LTTng */
	THREAD_ADOPTED = 1 << 1, /* its start was not seen: start_time is when it first was */
};

struct thread_facts {
	int32_t pid, tid;
	int32_t creator_pid, creator_tid; /* 0 if unknown */
	uint64_t creator_start_time;      /* tells a creator from a later holder of its tid; or 0 */
	uint64_t start_time;
	uint64_t end_time; /* 0 while it runs */
	uint64_t start_routine;
	uint32_t flags;
	uint32_t created_at_depth;
	char name[THREAD_NAME_SIZE];
	uint64_t created_at[FACTS_FRAMES_MAX]; /* the creator's innermost frames, outermost first */
};

/* Why direct events are about to be made up; see threadline:restack. */
enum restack_reason {
	RESTACK_FIRST = 0,   /* the session has seen nothing of this thread */
	RESTACK_RESUMED = 1, /* the session missed calls while it was stopped */
	RESTACK_RENAMED = 2,
	RESTACK_SWITCHED = 3, /* to another stack */
	RESTACK_HIDDEN = 4,   /* before an exec, which may fail, or while a vfork child runs */
	RESTACK_SHOWN = 5,    /* the reverse */
};
