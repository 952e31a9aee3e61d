/* SPDX-License-Identifier: MIT */
/* What the library knows of a process, its modules and its threads. Times are of clock_ns(). */
#pragma once

#include "lib/format/facts.h"

struct process_facts {
	int32_t pid, ppid;
	uint32_t flags;
	uint64_t birth;      /* the kernel's start time, which exec keeps; 0 if unknown */
	uint64_t image_time; /* when this image began; exec changes it */
	char executable[FACTS_PATH_MAX];
};

struct module_facts {
	uint64_t start, size;
	uint64_t bias; /* an address in the process less the same in the ELF file */
	char build_id[2 * FACTS_BUILD_ID_MAX + 1]; /* hexadecimal; may be empty */
	char path[FACTS_PATH_MAX];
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
	uint32_t callable_count;
	uint64_t callable[FACTS_CALLABLE_MAX]; /* see modules_describe_callable() */
	uint64_t created_at[FACTS_FRAMES_MAX]; /* the creator's innermost frames, outermost first */
};
