/* SPDX-License-Identifier: MIT */
/* The functions of lttng-ust and libc that only this folder replaces, and what its files share. */
#pragma once

#include "lib/preload/base/real.h"
#include "lib/preload/elf/elf.h"

/* clang-format off */
#define NEXT_FUNCTIONS(X)								\
	X(close_range) X(dup2) X(dup3) X(syscall) X(pthread_getname_np)			\
	X(lttng_ust_before_fork) X(lttng_ust_after_fork_parent)				\
	X(lttng_ust_after_fork_child) X(lttng_ust_tp_probe_prune_release_queue)		\
	X(lttng_ust_add_fd_to_tracker) X(lttng_ust_delete_fd_from_tracker)
/* clang-format on */

enum next_function {
#define X(name) NEXT_##name,
	NEXT_FUNCTIONS(X)
#undef X
	NEXT_COUNT
};

/* As real_address() and REAL(). */
void *next_address(enum next_function which);
#define NEXT(name) ((__typeof__(&(name))) next_address(NEXT_##name))

/* liblttng-ust.so as it is loaded. The first call takes the loader's list lock. */
const struct elf_object *lttng_library(void);
