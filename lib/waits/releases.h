/* SPDX-License-Identifier: MIT */
/* Matches waiters with the releases that end their waits. Hold the bucket's lock for all of it. */
#pragma once

#include "lib/waits/table.h"

enum release_kind {
	RELEASE_UNLOCK,      /* of a mutex, or by a writer */
	RELEASE_READ_UNLOCK, /* which no reader waits for */
	RELEASE_ONE,         /* a signal or a post */
	RELEASE_ALL,         /* a broadcast, the last arrival at a barrier, or an exit */
};

void releases_add(struct object *object, enum release_kind kind, const struct release_facts *facts);
/* For a waiter that has been woken: sets its `by`, as far as that can be known. */
void releases_claim(struct waiter *waiter);
/* For one that leaves without, as after a timeout. */
void releases_forgo(struct waiter *waiter);
/* Drops those that came before every waiter. */
void releases_prune(struct object *object);
