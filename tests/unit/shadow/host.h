/* SPDX-License-Identifier: MIT */
/* One thread's record, and the layers around the shadow stack that a test stands in for. */
#pragma once

#include "lib/preload/threads/thread.h"
#include "tests/unit/shadow/trace.h"

struct dump {
	uint32_t stack;
	GArray *frames; /* of uint64_t, outermost first */
};

extern struct host {
	struct thread *thread;
	struct trace packed, direct;
	uint64_t dropped;
	bool has_saved_mask; /* with sigsetjmp(), so no direct event may be outside the shield */
} host;

/* Once in a process, after `config` is set. No session runs yet. */
void host_init(struct range stack, struct range signal_stack, bool has_counter);
/* A session starts that wants these, of enum encoding. */
void host_start_session(uint32_t encodings);
/* What another thread may do at any time: closes the gate, and sends the batch. */
void host_flush(void);
/* A state dump by another thread. The result lasts until the next call into the library. */
const struct dump *host_dump(void);
/* Completes the traces. */
void host_finish(void);
