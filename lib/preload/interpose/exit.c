/* SPDX-License-Identifier: MIT */
/* Interposers that end the process with no exit handlers. */
#include "lib/preload/process/exit.h"

#include "lib/preload/base/arch.h"
#include "lib/preload/base/real.h"
#include "lib/preload/process/faults.h"

#include <stdlib.h>
#include <unistd.h>

EXPORT void _exit(int status)
{
	exit_process(status & 0xff, CALLER_SP());
	REAL(_exit)(status);
	__builtin_unreachable();
}

EXPORT void _Exit(int status) __attribute__((alias("_exit")));

/* The C halves of two trampolines: a debugger should find no frame of ours in an abort. */
void *before_abort(void *unused, void *also_unused, uintptr_t sp);
void *before___assert_fail(void *text, void *file, uintptr_t sp);

void *before_abort(void *unused, void *also_unused, uintptr_t sp)
{
	(void) unused;
	(void) also_unused;
	faults_note_abort();
	exit_process(EXIT_BY_SIGNAL, sp);
	return real_address(REAL_abort);
}

void *before___assert_fail(void *text, void *file, uintptr_t sp)
{
	before_abort(text, file, sp);
	return real_address(REAL___assert_fail);
}
