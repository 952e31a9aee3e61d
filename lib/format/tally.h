/* SPDX-License-Identifier: MIT */
/* The counts of muted functions. Each process numbers those in the order in which it mutes them. */
#pragma once

#include <stdint.h>

#define TALLIES_MAX 4096
/* As many as fit the smallest sub-buffer, in one threadline:tallies event. */
#define TALLIES_PER_EVENT 128

/* Of one thread and one function. Both are 0 until the first call. */
struct tally {
	uint64_t function;
	uint64_t calls; /* since the thread began */
};
