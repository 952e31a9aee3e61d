/* SPDX-License-Identifier: MIT */
/*
 * A waiter lists itself whether or not a session runs, so that a later state dump finds it. The
 * real call is made outside the shield, with the thread's own signal mask and cancellation state.
 */
#include "lib/waits/wait.h"

#include "lib/waits/blame.h"
#include "lib/waits/glibc.h"
#include "lib/waits/host.h"
#include "lib/waits/modules.h"
#include "lib/waits/pending.h"

#include <errno.h>
#include <sys/resource.h>

/* For a wait that began before the session, and for kernels that count no context switches. */
#define SURELY_BLOCKED_NS 1000000
#define SWITCHES_UNKNOWN (-1)

struct wait {
	struct waiter waiter;
	const struct thread_facts *thread;
	long switches; /* of the thread, before the real call */
	int error;
};

struct note {
	enum object_kind kind;
	const void *address;
	enum release_kind how;
	int32_t tid;
};

const char *wait_kind_name(enum object_kind kind)
{
	static const char *const names[] = {
		[OBJECT_MUTEX] = "mutex",     [OBJECT_RWLOCK] = "rwlock",
		[OBJECT_COND] = "cond",       [OBJECT_SEMAPHORE] = "semaphore",
		[OBJECT_BARRIER] = "barrier", [OBJECT_THREAD] = "join",
	};

	return names[kind];
}

static bool is_recording(void)
{
	/* Until LTTng's code is known, its own waits would be emitted from inside its locks. */
	return modules_are_known() && host->wants(EVENT_wait);
}

static long voluntary_switches(void)
{
	struct rusage usage;

	return getrusage(RUSAGE_THREAD, &usage) == 0 ? usage.ru_nvcsw : SWITCHES_UNKNOWN;
}

static void arrive_at_barrier(struct waiter *waiter)
{
	struct release_facts last = { waiter->facts.tid, waiter->facts.start_time,
				      waiter->facts.stack };

	if (waiter->object->undecided_count >= barrier_count(waiter->call->object))
		releases_add(waiter->object, RELEASE_ALL, &last);
}

static void begin(void *data)
{
	struct wait *wait = data;
	struct waiter *waiter = &wait->waiter;
	struct wait_facts *facts = &waiter->facts;
	const struct call *call = waiter->call;
	struct bucket *bucket = table_bucket(call->object);

	facts->start_time = host->clock_ns();
	facts->pid = wait->thread->pid;
	facts->tid = wait->thread->tid;
	facts->kind = wait_kind_name(call->kind);
	facts->object = call->kind == OBJECT_THREAD
				? (uint64_t) thread_tid((pthread_t) call->object)
				: (uintptr_t) call->object;
	facts->stack.depth = host->backtrace(facts->stack.frames, WAIT_FRAMES_MAX);
	lock_acquire(&bucket->lock);
	if (table_add(waiter) && call->kind == OBJECT_BARRIER && !call->shared)
		arrive_at_barrier(waiter);
	if (call->kind == OBJECT_MUTEX)
		waiter->first_holder = mutex_holder(call->object);
	if (waiter->object) {
		waiter->board = host->wait_board();
		pending_post(waiter, true);
	}
	lock_release(&bucket->lock);
	pending_review_holders();
	wait->switches = is_recording() ? voluntary_switches() : SWITCHES_UNKNOWN;
}

static bool has_blocked(const struct wait *wait)
{
	if (wait->error == PTHREAD_BARRIER_SERIAL_THREAD)
		return false;

	long switches = wait->switches == SWITCHES_UNKNOWN ? 0 : voluntary_switches();

	if (switches > 0)
		return switches != wait->switches;
	return host->clock_ns() - wait->waiter.facts.start_time >= SURELY_BLOCKED_NS;
}

static void name_waker(struct waiter *waiter, int32_t tid)
{
	waiter->by.tid = tid;
	waiter->by.time = 0;
	waiter->by.stack.depth = 0;
}

static void find_waker(struct waiter *waiter, int error)
{
	const struct call *call = waiter->call;

	if (call->shared || (error > 0 && error != EOWNERDEAD && error != ENOTRECOVERABLE)) {
		releases_forgo(waiter);
		name_waker(waiter, 0);
		return;
	}
	releases_claim(waiter);
	if (call->kind == OBJECT_THREAD)
		waiter->by.tid = (int32_t) waiter->facts.object;
	else if (call->kind == OBJECT_MUTEX && error == EOWNERDEAD)
		/* Only if nobody has unlocked since is it the first holder that died. */
		name_waker(waiter, waiter->by.tid ? 0 : waiter->first_holder);
	else if (!waiter->by.tid ||
		 (call->kind == OBJECT_BARRIER && waiter->by.tid == waiter->facts.tid))
		name_waker(waiter, 0);
}

static const char *outcome_of(int error)
{
	switch (error) {
	case ETIMEDOUT:
		return "timeout";
	case EINTR:
		return "interrupted";
	case EOWNERDEAD:
		return "owner-died";
	default:
		return error <= 0 ? "woken" : "failed";
	}
}

static void end(void *data)
{
	struct wait *wait = data;
	struct waiter *waiter = &wait->waiter;
	struct bucket *bucket = table_bucket(waiter->call->object);

	/* A signal handler may have forked, and the child's table starts empty. */
	if (!waiter->object || waiter->facts.pid != wait->thread->pid)
		return;

	bool blocked = is_recording() && has_blocked(wait);

	lock_acquire(&bucket->lock);
	find_waker(waiter, wait->error);
	blame_leave(waiter, wait->error);
	pending_withdraw(waiter);
	waiter->reported |=
		waiter->board && host->clock_ns() - waiter->facts.start_time >= LONG_WAIT_NS;
	waiter->board = NULL;
	if (waiter->counted)
		pending_post_all(waiter->object, true);
	table_remove(waiter);
	lock_release(&bucket->lock);
	if (waiter->call->kind == OBJECT_COND && wait->error != EINTR)
		blame_retake(waiter->call->mutex);
	/* What was reported as pending must be seen to end. */
	blocked |= waiter->reported && is_recording();
	blame_finish(waiter, blocked);
	if (!blocked)
		return;
	host->emit(EVENT_wait,
		   &(struct wait_fields){
			   WAIT_FIELDS_OF(&waiter->facts),
			   .outcome = outcome_of(wait->error),
			   .by_tid = waiter->by.tid,
			   .by_time = waiter->by.time,
			   .by_frames = { waiter->by.stack.frames, waiter->by.stack.depth },
		   });
}

static void leave(void *wait)
{
	if (host->caller())
		host->shielded(end, wait);
}

int wait_in(const struct call *call)
{
	const struct thread_facts *thread =
		modules_is_tracer((uintptr_t) call->site) ? NULL : host->caller();

	if (!thread || !limit_is_valid(call->limit))
		return call->block(call);

	struct wait wait = { .waiter.call = call, .thread = thread, .error = EINTR };
	struct _pthread_cleanup_buffer cleanup;

	/* The waiter must leave the table however the thread leaves this frame. */
	_pthread_cleanup_push(&cleanup, leave, &wait);
	host->shielded(begin, &wait);
	wait.error = call->block(call);
	host->shielded(end, &wait);
	_pthread_cleanup_pop(&cleanup, false);
	return wait.error;
}

/* The table is only a hint, and a stack may be costly: ask first whether anyone could be woken. */
static bool is_awaited(const struct note *note)
{
	struct bucket *bucket = table_bucket(note->address);
	int value = 0;

	if (note->kind == OBJECT_SEMAPHORE)
		sem_getvalue((sem_t *) note->address, &value);
	lock_acquire(&bucket->lock);

	const struct object *object = table_find(note->kind, note->address);
	bool awaited = object && object->undecided_count > (uint32_t) value;

	lock_release(&bucket->lock);
	return awaited;
}

static void publish(const struct note *note, const struct release_facts *facts)
{
	struct bucket *bucket = table_bucket(note->address);

	lock_acquire(&bucket->lock);

	struct object *object = table_find(note->kind, note->address);

	if (object) {
		releases_add(object, note->how, facts);
		if (object->kind == OBJECT_MUTEX || object->kind == OBJECT_RWLOCK)
			blame_unlock(object, note->how, facts);
		if (object->kind == OBJECT_MUTEX || object->kind == OBJECT_RWLOCK ||
		    object->kind == OBJECT_COND)
			pending_post_all(object, false);
	}
	lock_release(&bucket->lock);
}

static void note_release(void *data)
{
	const struct note *note = data;
	struct release_facts facts;

	if (!is_awaited(note))
		return;
	facts.tid = note->tid;
	facts.stack.depth =
		is_recording() ? host->backtrace(facts.stack.frames, WAIT_FRAMES_MAX) : 0;
	facts.time = host->clock_ns();
	publish(note, &facts);
}

void wait_note_release(enum object_kind kind, const void *address, enum release_kind how)
{
	const struct thread_facts *thread = host->caller();

	if (!thread || (kind == OBJECT_MUTEX && !mutex_would_open(address, thread->tid)))
		return;
	if (kind == OBJECT_RWLOCK && rwlock_writer(address) != thread->tid)
		how = RELEASE_READ_UNLOCK;
	host->shielded(note_release, &(struct note){ kind, address, how, thread->tid });
}

/* One that has called pthread_exit() has said so by now, with a better stack. */
void wait_note_thread_ending(const struct thread_facts *thread, uint64_t end_time)
{
	struct note note = { OBJECT_THREAD, (void *) pthread_self(), RELEASE_ALL, thread->tid };
	/* The last instant at which it is still there to wake anyone. */
	struct release_facts facts = { .tid = thread->tid, .time = end_time - 1 };

	facts.stack.frames[0] = thread->start_routine;
	facts.stack.depth = thread->start_routine != 0;
	publish(&note, &facts);
}
