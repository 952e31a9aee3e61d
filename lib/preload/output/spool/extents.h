/* SPDX-License-Identifier: MIT */
/* The process's view of the spool as a whole: reaching it, claiming extents, and the collector. */
#pragma once

#include "lib/format/spool.h"
#include "lib/preload/base/base.h"

struct extent {
	uint32_t index;
	uint8_t *memory; /* NULL if the claim failed */
};

/* Returns our pid as the collector sees it, or 0 if no collector answers at PATH. */
int32_t extents_connect(const char *path);
/* Read-only. */
const struct spool_control *extents_control(void);

/* The extent is cleared. Call it with the spool lock held, and then publish the extent. */
struct extent extents_claim(void);
void extents_publish(struct extent extent, struct spool_claim claim);

void collector_ring(void);
/*
 * Sleeps for a moment while *WORD, in the spool, equals VALUE. False if there is no point in trying
 * again: the recording is over, or the collector has been silent for too long.
 */
bool collector_await(const uint32_t *word, uint32_t value);
