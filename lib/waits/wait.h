/* SPDX-License-Identifier: MIT */
/* The two slow paths: a call that may block, and a release of an object that has waiters. */
#pragma once

#include "lib/preload/state/facts.h"
#include "lib/waits/releases.h"

/* Returns what call->block() returns, and records the wait if the thread did block. */
int wait_in(const struct call *call);

/* Call these just before the real release. They leave errno alone. */
void wait_note_release(enum object_kind kind, const void *address, enum release_kind how);

static inline void wait_before_release(enum object_kind kind, const void *address,
				       enum release_kind how)
{
	if (unlikely(table_may_hold(address)))
		wait_note_release(kind, address, how);
}

/* Shielded. */
void wait_note_thread_ending(const struct thread_facts *thread, uint64_t end_time);
const char *wait_kind_name(enum object_kind kind);
