/* SPDX-License-Identifier: MIT */
/* The limits and the values of the fields that describe processes, modules and threads. */
#pragma once

#include "lib/format/events.h"

/* These keep every event within the smallest sub-buffer, which is 4 KiB. */
#define FACTS_FRAMES_MAX 256
#define FACTS_PATH_MAX 3072
#define FACTS_BUILD_ID_MAX 64
#define FACTS_CALLABLE_MAX 8
/* Of the text of a command, which takes an event for each FACTS_PATH_MAX bytes. */
#define FACTS_COMMAND_MAX (32 << 10)
/* Of all the threadline:symbols events of one module together. */
#define FACTS_SYMBOLS_MAX (32 << 20)

enum process_flag {
	PROCESS_FORKED = 1 << 0,        /* runs its parent's image */
	PROCESS_FOREIGN_HOOKS = 1 << 1, /* another library's hooks come before ours */
	PROCESS_FLIGHT = 1 << 2,        /* old calls are overwritten on purpose */
	PROCESS_NO_COUNTER = 1 << 3,    /* ticks are nanoseconds of the trace's clock */
	PROCESS_SPOOLED = 1 << 4, /* a collector emits its events, and its calls are all packed */
};

enum command_flag {
	COMMAND_CUT = 1 << 0,   /* it was longer than FACTS_COMMAND_MAX */
	COMMAND_TITLE = 1 << 1, /* not its arguments, but what the process has written over them */
};

enum thread_flag {
	THREAD_HELPER = 1 << 0,  /* belongs to the library or to LTTng */
	THREAD_ADOPTED = 1 << 1, /* its start was not seen: start_time is when it first was */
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
