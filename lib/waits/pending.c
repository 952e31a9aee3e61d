/* SPDX-License-Identifier: MIT */
/*
 * Reports waits in progress, with their holders: in a state dump, at exit, and as they grow long,
 * since a process that hangs is often killed. No waiter can return while the table is frozen, so
 * none can let go of what it holds: a cycle among them was there at one instant.
 *
 * Under a collector the process has no thread to do that as waits grow long. Each waiter then posts
 * its report in the spool, and the threads that change who holds a lock keep it true: one that
 * unlocks, one that gets the lock after a wait, and any that is about to block. So the last thread
 * to join a deadlock leaves the whole cycle there.
 */
#include "lib/waits/pending.h"

#include "lib/waits/glibc.h"
#include "lib/waits/host.h"
#include "lib/waits/rwlock.h"
#include "lib/waits/wait.h"

struct round {
	enum extension_report what;
	uint64_t now_ns;
};

static void add_holder(struct holders *holders, int32_t tid)
{
	if (tid > 0)
		holders->tids[holders->count++] = tid;
}

void pending_find_holders(const struct waiter *waiter, struct holders *holders)
{
	const struct call *call = waiter->call;
	int32_t own = waiter->facts.tid, tid;

	switch (call->kind) {
	case OBJECT_MUTEX:
		/* It may just have got it, or else it has locked it twice. */
		tid = mutex_holder(call->object);
		add_holder(holders, tid != own || waiter->first_holder == own ? tid : 0);
		break;
	case OBJECT_RWLOCK:
		tid = rwlock_writer(call->object);
		add_holder(holders, tid != own ? tid : 0);
		if (!tid && !call->reading)
			rwlock_find_readers(call->object, holders);
		break;
	case OBJECT_THREAD:
		add_holder(holders, (int32_t) waiter->facts.object);
		break;
	default:
		break;
	}
}

/* A condition's waiter that has been signalled waits for the mutex from then on. */
static void follow_to_mutex(const struct waiter *waiter, struct wait_facts *facts,
			    struct holders *holders)
{
	const struct call *call = waiter->call;
	bool signalled = call->kind == OBJECT_COND && waiter->decided && waiter->by.time;
	int32_t tid = signalled ? mutex_holder(call->mutex) : 0;

	if (!tid || tid == facts->tid)
		return;
	facts->kind = wait_kind_name(OBJECT_MUTEX);
	facts->object = (uintptr_t) call->mutex;
	facts->start_time = waiter->by.time;
	add_holder(holders, tid);
}

static uint64_t digest(const struct holders *holders)
{
	uint64_t sum = 1;

	for (uint32_t i = 0; i < holders->count; i++)
		sum = sum * 1000003 + (uint64_t) holders->tids[i];
	return sum | UINT64_C(1) << 63;
}

static void report(struct waiter *waiter, void *data)
{
	const struct round *round = data;
	bool all = round->what == REPORT_ALL;
	struct holders holders = { 0 };

	if (!all && !waiter->reported && waiter->facts.start_time + LONG_WAIT_NS > round->now_ns)
		return;

	struct wait_facts facts = waiter->facts;

	pending_find_holders(waiter, &holders);
	follow_to_mutex(waiter, &facts, &holders);
	if (all || digest(&holders) != waiter->reported)
		host->emit(EVENT_wait_pending,
			   &(struct wait_pending_fields){
				   WAIT_FIELDS_OF(&facts),
				   .holders = { holders.tids, holders.count } });
	waiter->reported = digest(&holders);
}

void pending_report(enum extension_report what)
{
	if (host->wants(EVENT_wait_pending))
		table_freeze(report, &(struct round){ what, host->clock_ns() });
}

static void write_board(struct spool_wait *board, const struct wait_pending_fields *fields)
{
	spool_begin_change(&board->changes);
	board->size = fields ? (uint32_t) message_size(EVENT_wait_pending, fields) : 0;
	if (fields)
		message_write((struct ring){ (uint8_t *) board->message, SIZE_MAX }, 0,
			      EVENT_wait_pending, fields);
	spool_end_change(&board->changes);
}

void pending_post(struct waiter *waiter, bool holders_known)
{
	struct holders holders = { 0 };
	struct wait_facts facts;

	if (!waiter->board)
		return;
	if (holders_known)
		pending_find_holders(waiter, &holders);
	if (waiter->posted == digest(&holders) && !waiter->decided)
		return;
	facts = waiter->facts;
	follow_to_mutex(waiter, &facts, &holders);
	waiter->posted = digest(&holders);
	write_board(waiter->board,
		    &(struct wait_pending_fields){ WAIT_FIELDS_OF(&facts),
						   .holders = { holders.tids, holders.count } });
	if (!waiter->counted &&
	    (waiter->call->kind == OBJECT_MUTEX || waiter->call->kind == OBJECT_RWLOCK ||
	     (waiter->call->kind == OBJECT_COND && waiter->decided))) {
		waiter->counted = true;
		FETCH_ADD(table_bucket(waiter->call->object)->held_count, 1);
		FETCH_ADD(table.held_count, 1);
	}
}

void pending_post_all(struct object *object, bool holders_known)
{
	struct waiter *waiter;

	cds_list_for_each_entry (waiter, &object->waiters, link)
		pending_post(waiter, holders_known);
}

void pending_withdraw(struct waiter *waiter)
{
	if (!waiter->board)
		return;
	write_board(waiter->board, NULL);
	FETCH_ADD(table_bucket(waiter->call->object)->held_count, -(int) waiter->counted);
	FETCH_ADD(table.held_count, -(int) waiter->counted);
}

void pending_review_holders(void)
{
	if (!LOAD(table.held_count))
		return;
	for (struct bucket *bucket = table.buckets;
	     bucket < table.buckets + ARRAY_SIZE(table.buckets); bucket++) {
		if (!LOAD(bucket->held_count))
			continue;
		lock_acquire(&bucket->lock);
		for (struct object *object = bucket->objects; object; object = object->next)
			pending_post_all(object, true);
		lock_release(&bucket->lock);
	}
}
