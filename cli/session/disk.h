/* SPDX-License-Identifier: MIT */
/*
 * Ends a recording before its disk is full. LTTng would write half a packet, stop draining the
 * buffer that the program waits for, and have no room left for the metadata.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct disk_guard {
	const char *directory; /* NULL if there is nothing to guard */
	int reserve;           /* a file without a name, which holds room for the ending */
	uint64_t margin;
};

void disk_guard_init(struct disk_guard *guard, const char *directory);
/* False when it is time to stop. Otherwise lowers *wait_ms to when it must be asked again. */
bool disk_guard_check(struct disk_guard *guard, int *wait_ms);
/* Whether a write may have failed already. */
bool disk_guard_overrun(const struct disk_guard *guard);
/* Gives the reserved room back. */
void disk_guard_deinit(struct disk_guard *guard);
