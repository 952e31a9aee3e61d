/* SPDX-License-Identifier: MIT */
/* A random program that calls the hooks and interposers as a real one would. */
#pragma once

#include <stdint.h>

/* What a program does, beside calls and returns, and how it is traced. */
enum feature {
	DEEP = 1 << 0, /* it recurses past the depth limit */
	JUMPS = 1 << 1,
	UNSEEN_JUMPS = 1 << 2, /* as by __builtin_longjmp() */
	EXCEPTIONS = 1 << 3,
	COROUTINES = 1 << 4,
	UNSEEN_STACKS = 1 << 5, /* its coroutines are not from makecontext() */
	SIGNALS = 1 << 6,       /* with JUMPS, handlers jump out too */
	SIGNAL_STACK = 1 << 7,
	MAX_DEPTH = 1 << 8,
	MIN_DURATION = 1 << 9,
};

/* Once in a process. Ends it with a message if the library and the model disagree. */
void program_run(unsigned int features, uint32_t seed);
