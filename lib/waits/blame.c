/* SPDX-License-Identifier: MIT */
/*
 * Taking a free lock must cost nothing, so a hold is measured at its end, by the unlock that finds
 * waiters. It began when its thread's own wait ended; or, if that thread did not wait, no earlier
 * than the unlock before. The time in which a lock lies free while its next holder wakes is
 * nobody's.
 */
#include "lib/waits/blame.h"

#include "lib/waits/glibc.h"
#include "lib/waits/host.h"
#include "lib/waits/pending.h"

#include <errno.h>

/* The holds in one stack. Where there are too many, the shortest lose their stack or their tid. */
struct blame {
	struct blame *next;
	uint64_t total_ns;
	uint32_t count;
	int32_t tids[BLAME_THREADS_MAX];
	uint64_t held_ns[BLAME_THREADS_MAX];
	struct backtrace stack;
};

static const struct backtrace no_stack;

static void add_time(struct blame *blame, int32_t tid, uint64_t ns)
{
	uint32_t i = 0, shortest = 0;

	for (; i < blame->count && blame->tids[i] != tid; i++)
		if (blame->tids[i] && blame->held_ns[i] < blame->held_ns[shortest])
			shortest = i;
	/* The last place is kept for tid 0. */
	if (i == blame->count && tid && i >= BLAME_THREADS_MAX - 1) {
		uint64_t shorter = min_size(ns, blame->held_ns[shortest]);

		if (shorter < ns) {
			blame->tids[shortest] = tid;
			blame->held_ns[shortest] = ns;
		}
		blame->total_ns += ns - shorter;
		add_time(blame, 0, shorter);
		return;
	}
	if (i == blame->count) {
		blame->tids[blame->count++] = tid;
		blame->held_ns[i] = 0;
	}
	blame->held_ns[i] += ns;
	blame->total_ns += ns;
}

static void reset(struct blame *blame, const struct backtrace *stack)
{
	blame->total_ns = blame->count = 0;
	backtrace_copy(&blame->stack, stack);
}

static void charge(struct waiter *waiter, int32_t tid, const struct backtrace *stack, uint64_t ns)
{
	struct blame *blame = waiter->blames, *least = NULL;
	uint32_t count = 0;

	for (; blame && !backtrace_equal(&blame->stack, stack); blame = blame->next) {
		count += blame->stack.depth > 0;
		if (blame->stack.depth && (!least || blame->total_ns < least->total_ns))
			least = blame;
	}
	if (!blame && stack->depth && count == BLAME_STACKS_MAX) {
		if (ns <= least->total_ns) {
			charge(waiter, tid, &no_stack, ns);
			return;
		}
		for (uint32_t i = 0; i < least->count; i++)
			charge(waiter, least->tids[i], &no_stack, least->held_ns[i]);
		reset(blame = least, stack);
	} else if (!blame && (blame = host->alloc(sizeof(*blame)))) {
		reset(blame, stack);
		blame->next = waiter->blames;
		waiter->blames = blame;
	}
	if (blame)
		add_time(blame, tid, ns);
}

static void charge_span(struct waiter *waiter, int32_t tid, const struct backtrace *stack,
			uint64_t from_ns, uint64_t to_ns)
{
	if (from_ns < waiter->facts.start_time)
		from_ns = waiter->facts.start_time;
	/* Other processes' unlocks are not seen, and their time would go to this one's. */
	if (from_ns < to_ns && tid != waiter->facts.tid && !waiter->call->shared)
		charge(waiter, tid, stack, to_ns - from_ns);
}

void blame_unlock(struct object *object, enum release_kind kind, const struct release_facts *facts)
{
	/* Readers hold a lock side by side, so only a reader's own unlock ends its hold. */
	static THREAD_LOCAL struct {
		const void *lock;
		uint64_t time;
	} last_read;
	uint64_t from_ns = object->taken_time;
	bool is_wanted = host->wants(EVENT_wait_holders);
	struct waiter *waiter;

	if (kind == RELEASE_READ_UNLOCK) {
		if (last_read.lock == object->address && last_read.time > from_ns)
			from_ns = last_read.time;
		last_read.lock = object->address;
		last_read.time = facts->time;
		is_wanted &= rwlock_has_writer(object->address);
	} else {
		object->taken_time = facts->time;
	}
	if (is_wanted)
		cds_list_for_each_entry (waiter, &object->waiters, link)
			charge_span(waiter, facts->tid, &facts->stack, from_ns, facts->time);
}

/* Of a waiter that goes without the lock, or gets it from the dead: the hold that no unlock ended.
 */
static void charge_last_hold(struct waiter *waiter, int error)
{
	const struct call *call = waiter->call;
	struct holders holders = { 0 };

	if (error == EOWNERDEAD)
		holders = (struct holders){ waiter->by.tid != 0, { waiter->by.tid } };
	else if (call->kind == OBJECT_MUTEX || call->kind == OBJECT_RWLOCK)
		pending_find_holders(waiter, &holders);
	for (uint32_t i = 0; i < holders.count; i++)
		charge_span(waiter, holders.tids[i], &no_stack, waiter->object->taken_time,
			    host->clock_ns());
}

void blame_leave(struct waiter *waiter, int error)
{
	if (error)
		charge_last_hold(waiter, error);
	if (!error || error == EOWNERDEAD)
		waiter->object->taken_time = host->clock_ns();
}

void blame_retake(const pthread_mutex_t *mutex)
{
	struct bucket *bucket = table_bucket(mutex);

	if (!table_may_hold(mutex))
		return;
	lock_acquire(&bucket->lock);

	struct object *object = table_find(OBJECT_MUTEX, mutex);

	if (object)
		object->taken_time = host->clock_ns();
	lock_release(&bucket->lock);
}

void blame_finish(struct waiter *waiter, bool wanted)
{
	for (struct blame *blame; (blame = waiter->blames);) {
		if (wanted)
			host->emit(EVENT_wait_holders,
				   &(struct wait_holders_fields){
					   .pid = waiter->facts.pid,
					   .tid = waiter->facts.tid,
					   .start_time = waiter->facts.start_time,
					   .holders = { blame->tids, blame->count },
					   .held = { blame->held_ns, blame->count },
					   .frames = { blame->stack.frames, blame->stack.depth },
				   });
		waiter->blames = blame->next;
		host->free(blame, sizeof(*blame));
	}
}
