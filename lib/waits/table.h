/* SPDX-License-Identifier: MIT */
/*
 * The objects that threads wait on now. An object exists from its first waiter to its last, so one
 * that is never contended costs nothing. All but table_may_hold() must be shielded.
 *
 * A bucket's lock guards its objects, with their waiters and releases. Under it only the main
 * library's allocator is called. table_freeze() takes every bucket, in order.
 */
#pragma once

#include "lib/format/waits.h"
#include "lib/preload/base/sync.h"
#include "lib/waits/call.h"

#include <urcu/list.h>

/* With 100 objects waited on, nine releases in ten of any other find their bucket empty. */
#define BUCKET_BITS 10
#define TABLE_ALIGNMENT 65536 /* the largest page */

/* It lives on the waiting thread's stack. */
struct waiter {
	struct cds_list_head link;
	struct object *object; /* NULL when it is not listed */
	const struct call *call;
	struct wait_facts facts;
	uint64_t serial;      /* the object's, when it came */
	int32_t first_holder; /* of a mutex */
	bool counted;         /* in its bucket's held_count */
	bool decided;         /* it has been woken for certain, and `by` is final */
	struct release_facts by;
	struct blame *blames;     /* who has held the lock meanwhile */
	uint64_t reported;        /* a digest of its last wait_pending event, or 0 */
	struct spool_wait *board; /* where a collector looks for that event; or NULL */
	uint64_t posted;          /* a digest of what is there */
};

struct object {
	struct object *next;
	enum object_kind kind;
	const void *address;
	uint64_t serial; /* counts its releases */
	uint64_t
		taken_time; /* of a lock: its present holder has had it no longer than since then */
	struct cds_list_head waiters;  /* oldest first */
	struct cds_list_head releases; /* that a waiter may yet claim, oldest first */
	uint32_t waiter_count, undecided_count, release_count;
};

struct bucket {
	struct lock lock;
	struct object *objects; /* also read without the lock */
	uint32_t held_count;    /* waiters whose holders can change; also read without the lock */
};

/* On pages of its own, which the kernel clears in a forked child. */
extern HIDDEN struct table {
	_Alignas(TABLE_ALIGNMENT) struct bucket buckets[1 << BUCKET_BITS];
	uint32_t held_count; /* of all buckets */
} table;

static inline uint32_t address_hash(const void *address, unsigned int bits)
{
	return (uint32_t) ((uintptr_t) address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits));
}

static inline struct bucket *table_bucket(const void *address)
{
	return &table.buckets[address_hash(address, BUCKET_BITS)];
}

/* A waiter that lists itself just after this misses the release, and its waker is unknown. */
static inline bool table_may_hold(const void *address)
{
	return LOAD(table_bucket(address)->objects);
}

/* Not by memcpy() and memcmp(): a sanitizer in the program sees those, but not our lock. */

static inline void backtrace_copy(struct backtrace *to, const struct backtrace *from)
{
	to->depth = from->depth;
	for (uint32_t i = 0; i < from->depth; i++)
		STORE(to->frames[i], from->frames[i]);
}

static inline bool backtrace_equal(const struct backtrace *a, const struct backtrace *b)
{
	uint32_t left = a->depth;

	if (a->depth != b->depth)
		return false;
	while (left > 0 && a->frames[left - 1] == b->frames[left - 1])
		left--;
	return left == 0;
}

void table_init(void);

/* These three need the bucket's lock. table_add() fails if there is no memory. */
struct object *table_find(enum object_kind kind, const void *address);
bool table_add(struct waiter *waiter);
void table_remove(struct waiter *waiter);

/* Visits every waiter while none can come or go. */
void table_freeze(void (*visit)(struct waiter *waiter, void *data), void *data);
