/* SPDX-License-Identifier: MIT */
/* Reads a thread's slot while the thread may be writing to it, or after it has died at any point.
 */
#pragma once

#include "cli/collector/arena.h"

/* All of a slot but its records and its wait, as it was at one moment. */
struct slot_view {
	uint32_t changes;
	int32_t tid;
	uint64_t start_time, end_time;
	bool open;
	uint32_t sent, deferred_calls;
	uint64_t earlier_calls;
	struct batch_header batch;
};

/* False if the slot is free, or in the middle of a change. */
bool slot_view(const struct spool_slot *slot, struct slot_view *view);
/* Whether there is a record from this offset on. It is far cheaper than slot_copy_batch(). */
bool slot_has_records_after(const struct spool_slot *slot, uint32_t offset);

struct batch_copy {
	uint32_t length; /* of the whole records */
	uint32_t
		settled; /* the same without the entries at the end, which a filter may take back */
	uint64_t calls;  /* entries among them all */
	union {
		struct batch_header header;
		uint64_t words[SPOOL_BATCH_SIZE_MAX / sizeof(uint64_t)];
	};
};

/*
 * Copies the batch that VIEW describes, and ends it at the anchor NOW. False if the thread has
 * begun another, or if this one is damaged.
 */
bool slot_copy_batch(const struct spool_slot *slot, const struct slot_view *view,
		     struct batch_anchor now, struct batch_copy *copy);
/* Cuts the copy to LENGTH bytes of records, as the payload of an event. */
struct words batch_copy_words(struct batch_copy *copy, uint32_t length);
/* Stores the frames that are open at its end, with 0 for those not named. Returns the stack's id.
 */
uint32_t batch_copy_stack(struct batch_copy *copy, GArray *frames);

struct wait_copy {
	uint32_t changes;
	struct wait_pending_fields fields; /* they point into `message` */
	uint64_t message[SPOOL_WAIT_SIZE / sizeof(uint64_t)];
};

/* False unless the thread waits. */
bool slot_copy_wait(const struct spool_slot *slot, struct wait_copy *copy);
