/* SPDX-License-Identifier: MIT */
/*
 * A lock's waiter was let in by the latest unlock. A signal or post, though, wakes a waiter of the
 * kernel's choosing: it is queued until a waiter returns, and where several could have woken that
 * one, only what they have in common is reported.
 */
#include "lib/waits/releases.h"

#include "lib/waits/glibc.h"
#include "lib/waits/host.h"

/* Further ones are merged into the last. */
#define QUEUED_MAX 32

struct release {
	struct cds_list_head link;
	enum release_kind kind;
	uint64_t serial; /* waiters with a lower one were there for it */
	uint32_t count;  /* of waiters that it can still wake, for RELEASE_ONE */
	bool doubtful;   /* it may have woken nobody */
	struct release_facts facts;
};

static void copy(struct release_facts *to, const struct release_facts *from)
{
	to->tid = from->tid;
	to->time = from->time;
	backtrace_copy(&to->stack, &from->stack);
}

/* Leaves in FACTS what is also true of OTHER, and its own time. */
static void blur(struct release_facts *facts, const struct release_facts *other)
{
	if (facts->tid != other->tid)
		facts->tid = 0;
	if (!facts->tid || !backtrace_equal(&facts->stack, &other->stack))
		facts->stack.depth = 0;
}

static void drop(struct object *object, struct release *release)
{
	cds_list_del(&release->link);
	object->release_count--;
	host->free(release, sizeof(*release));
}

static struct release *append(struct object *object, enum release_kind kind,
			      const struct release_facts *facts)
{
	struct release *release =
		object->release_count < QUEUED_MAX ? host->alloc(sizeof(*release)) : NULL;

	if (!release)
		return NULL;
	release->kind = kind;
	release->serial = object->serial;
	release->count = 1;
	release->doubtful = false;
	copy(&release->facts, facts);
	cds_list_add_tail(&release->link, &object->releases);
	object->release_count++;
	return release;
}

static void replace(struct object *object, enum release_kind kind,
		    const struct release_facts *facts)
{
	struct release *release, *next;

	cds_list_for_each_entry_safe (release, next, &object->releases, link)
		if (release->kind == kind)
			drop(object, release);
	append(object, kind, facts);
}

static struct release *enqueue(struct object *object, enum release_kind kind,
			       const struct release_facts *facts)
{
	struct release *last = append(object, kind, facts);

	if (last || !object->release_count)
		return last;
	last = cds_list_entry(object->releases.prev, struct release, link);
	blur(&last->facts, facts);
	last->serial = object->serial;
	last->count++;
	last->doubtful = true;
	if (kind == RELEASE_ALL)
		last->kind = kind;
	return last;
}

/* Sets the waiter's `by` from all that could have woken it. Returns the one to use up, if any. */
static struct release *gather(struct waiter *waiter)
{
	struct release *release, *oldest = NULL;

	cds_list_for_each_entry (release, &waiter->object->releases, link) {
		if (release->serial <= waiter->serial)
			continue;
		if (!oldest) {
			oldest = release;
			copy(&waiter->by, &release->facts);
		}
		blur(&waiter->by, &release->facts);
		if (release->kind == RELEASE_ALL && !release->doubtful)
			return NULL;
	}
	return oldest && oldest->kind == RELEASE_ONE ? oldest : NULL;
}

/*
 * A post may be taken by a thread that never waited, and a waiter that still holds its condition's
 * mutex may not be listening yet.
 */
static bool may_miss(const struct object *object, int32_t sender)
{
	const struct waiter *waiter;

	if (object->kind != OBJECT_COND)
		return object->kind == OBJECT_SEMAPHORE;
	cds_list_for_each_entry (waiter, &object->waiters, link) {
		int32_t holder = mutex_holder(waiter->call->mutex);

		if (holder == sender || holder == 0)
			break;
		if (holder == waiter->facts.tid && !waiter->decided)
			return true;
	}
	return false;
}

static bool all_are_woken(const struct object *object, const struct release *latest)
{
	const struct release *release;

	if (latest->kind == RELEASE_ALL)
		return !latest->doubtful;
	cds_list_for_each_entry (release, &object->releases, link)
		if (release->doubtful)
			return false;
	return object->release_count >= object->undecided_count;
}

/* Once every waiter has been woken, no later release can be theirs. */
static void add_wakeup(struct object *object, enum release_kind kind,
		       const struct release_facts *facts)
{
	struct release *release = object->undecided_count ? enqueue(object, kind, facts) : NULL;
	struct waiter *waiter;

	if (!release)
		return;
	release->doubtful |= may_miss(object, facts->tid);
	if (!all_are_woken(object, release))
		return;
	cds_list_for_each_entry (waiter, &object->waiters, link) {
		if (!waiter->decided)
			gather(waiter);
		waiter->decided = true;
	}
	object->undecided_count = 0;
	releases_prune(object);
}

void releases_add(struct object *object, enum release_kind kind, const struct release_facts *facts)
{
	object->serial++;
	if (kind == RELEASE_UNLOCK || kind == RELEASE_READ_UNLOCK)
		replace(object, kind, facts);
	else
		add_wakeup(object, kind, facts);
}

static void claim_unlock(struct waiter *waiter)
{
	bool reading = waiter->call->kind == OBJECT_RWLOCK && waiter->call->reading;
	struct release *release;

	cds_list_for_each_entry (release, &waiter->object->releases, link)
		if (release->serial > waiter->serial &&
		    !(reading && release->kind == RELEASE_READ_UNLOCK))
			copy(&waiter->by, &release->facts);
}

/*
 * The waiter uses up the oldest of its candidates. Had another woken it, the oldest was meant for a
 * different waiter, to whom every later one must now stand in for it.
 */
static void claim_wakeup(struct waiter *waiter)
{
	struct release *release, *oldest = gather(waiter);

	if (!oldest)
		return;
	cds_list_for_each_entry (release, &waiter->object->releases, link)
		if (release->serial > oldest->serial)
			blur(&release->facts, &oldest->facts);
	if (--oldest->count == 0)
		drop(waiter->object, oldest);
}

void releases_claim(struct waiter *waiter)
{
	if (waiter->call->kind == OBJECT_MUTEX || waiter->call->kind == OBJECT_RWLOCK)
		claim_unlock(waiter);
	else if (!waiter->decided)
		claim_wakeup(waiter);
}

void releases_forgo(struct waiter *waiter)
{
	struct release *release;

	cds_list_for_each_entry (release, &waiter->object->releases, link)
		release->doubtful |= release->serial > waiter->serial;
}

void releases_prune(struct object *object)
{
	uint64_t oldest = UINT64_MAX;
	struct release *release, *next;

	if (object->undecided_count)
		oldest = cds_list_entry(object->waiters.next, struct waiter, link)->serial;
	cds_list_for_each_entry_safe (release, next, &object->releases, link) {
		if (release->serial > oldest)
			break;
		drop(object, release);
	}
}
