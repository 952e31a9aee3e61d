/* SPDX-License-Identifier: MIT */
/*
 * Is included before each of the library's sources, and puts it on the simulated machine. The test
 * then chooses the stack pointers and the time, and may interrupt around every access to shared
 * state. So a seed gives the same run with any compiler.
 */
#pragma once

#include "lib/preload/base/arch.h"
#include "tests/unit/shadow/machine.h"

#undef LOAD
#undef LOAD_ACQUIRE
#undef STORE
#undef STORE_RELEASE
#undef FETCH_ADD
#undef signal_fence

/* Loads nest, so each needs a variable with a name of its own. */
#define INTERRUPTIBLE(access) INTERRUPTIBLE_AS(access, NUMBERED(result, __COUNTER__))
#define NUMBERED(name, number) PASTED(name, number)
#define PASTED(name, number) name##number
#define INTERRUPTIBLE_AS(access, result)       \
	({                                     \
		machine_may_interrupt();       \
		__auto_type result = (access); \
		machine_may_interrupt();       \
		result;                        \
	})

#define LOAD(field) INTERRUPTIBLE(field)
#define LOAD_ACQUIRE(field) INTERRUPTIBLE(field)
#define STORE(field, value)                                   \
	({                                                    \
		__typeof__(field) stored_value = (value);     \
		(void) INTERRUPTIBLE((field) = stored_value); \
	})
#define STORE_RELEASE(field, value) STORE(field, value)
#define FETCH_ADD(field, value) INTERRUPTIBLE(__atomic_fetch_add(&(field), value, __ATOMIC_RELAXED))
#define signal_fence() machine_may_interrupt()

#undef CALLER_SP
#define CALLER_SP() machine.sp
#define __builtin_return_address(level) machine.return_address
#define jump_buffer_sp(buffer) ((void) (buffer), machine.target_sp)
#define context_sp(context) ((void) (context), machine.target_sp)

#include "lib/format/counter.h"
#define counter_read() machine_read_counter()

#include "lib/preload/state/shadow.h"
#undef DEPTH_LIMIT
#define DEPTH_LIMIT MACHINE_DEPTH_LIMIT

/* The sanitizers call the real one. */
int simulated_sigaltstack(const stack_t *wanted, stack_t *previous);
#define sigaltstack simulated_sigaltstack
