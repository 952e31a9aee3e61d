/* SPDX-License-Identifier: MIT */
/* The functions behind our interposers, in one table that works before any constructor has run. */
#pragma once

#include "lib/preload/base/base.h"

/* clang-format off */
#define REAL_FUNCTIONS(X)								\
	X(pthread_create) X(thrd_create) X(pthread_exit) X(thrd_exit) X(pthread_cancel)	\
	X(pthread_setname_np) X(prctl) X(sigaltstack) X(clock_gettime) X(dlclose)	\
	X(dlmopen) X(setjmp) X(_setjmp) X(__sigsetjmp)				\
	X(longjmp) X(_longjmp) X(siglongjmp) X(__longjmp_chk)				\
	X(makecontext) X(setcontext) X(swapcontext)					\
	X(fork) X(daemon) X(forkpty) X(vfork) X(clone)					\
	X(_exit) X(abort) X(__assert_fail)						\
	X(sigaction) X(__sigaction) X(signal) X(__sysv_signal) X(sigset) X(kill)	\
	X(execve) X(execvpe) X(fexecve) X(execveat)					\
	X(posix_spawn) X(posix_spawnp) X(system) X(popen) X(close)
/* clang-format on */

enum real_function {
#define X(name) REAL_##name,
	REAL_FUNCTIONS(X)
#undef X
	REAL_COUNT
};

extern void *real_table[REAL_COUNT];
/*
 * The loader relocates the program's libraries before ours, and runs their ifunc resolvers as it
 * goes. Until this is set, no pointer, import or thread-local variable of ours can be used.
 */
extern HIDDEN bool is_relocated;

void real_resolve_all(void);
/* Fills a table of the same kind, for interposers that not every build has. */
void real_resolve(void **table, const char *const *names, size_t count);

static inline void *real_address(enum real_function which)
{
	if (unlikely(!LOAD(real_table[which])))
		real_resolve_all();
	return LOAD(real_table[which]);
}

/* syscall() for that time. It cannot set errno. */
HIDDEN long unrelocated_syscall(long number, long a, long b, long c, long d, long e, long f);
/* For a descriptor that the library opened, and that no replacement of close() knows of. */
void close_own(int fd);

#define REAL(name) ((__typeof__(&(name))) real_address(REAL_##name))
