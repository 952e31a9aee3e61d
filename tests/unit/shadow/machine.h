/* SPDX-License-Identifier: MIT */
/* The simulated processor that the library runs on in test-shadow. */
#pragma once

#include <stdint.h>

/* The library's own limit would take 64 MiB of frames to reach. */
#define MACHINE_DEPTH_LIMIT 512

extern struct machine {
	uintptr_t sp, return_address; /* of the call into the library that is being made */
	uintptr_t target_sp;          /* what a jmp_buf or a context holds */
	uint64_t ticks;
	void (*interrupt)(void); /* called wherever the library could be interrupted; or NULL */
} machine;

void machine_may_interrupt(void);

static inline uint64_t machine_read_counter(void)
{
	return ++machine.ticks;
}
