/* SPDX-License-Identifier: MIT */
/* Threads: start, name and end. The same facts may come many times, in any state dump. */
#include "cli/read/threadline/state.h"

enum {
	NAME = 2,
	FLAGS,
	CREATOR_PID,
	CREATOR_TID,
	CREATOR_START_TIME,
	START_TIME,
	END_TIME,
	START_ROUTINE,
	CREATED_AT
};

/*
 * A tid and a start time identify a thread. Two keys collide only if the threads started a whole
 * multiple of 2^42 ns (73 minutes) apart, to the nanosecond.
 */
static void *start_key(int64_t tid, uint64_t start_time)
{
	return GSIZE_TO_POINTER(start_time + ((uint64_t) tid << 42));
}

static struct traced_thread *identify(struct threadline *self, const struct event *event)
{
	struct traced_process *process = named_process(self, event);
	int64_t pid = event_int(event, FIELD_PID), tid = event_int(event, FIELD_TID);
	uint64_t start_time = event_uint(event, START_TIME);
	int64_t start_ns = trace_time(event->trace, start_time);
	struct traced_thread *traced =
		g_hash_table_lookup(process->threads_by_start, start_key(tid, start_time));

	if (traced)
		return traced;
	traced = named_thread(self, event);

	struct thread *holder = traced->thread;
	bool is_other = holder->process != process->process ||
			(holder->ended && holder->end_ns < start_ns) ||
			(tid != pid && traced->start_time);

	if (is_other && traced->start_time > start_time) {
		traced = traced_thread(
			self, model_thread_add(self->model, process->process, tid, event->time_ns));
	} else if (is_other) {
		model_thread_end(self->model, holder, start_ns);
		traced = traced_thread(self, model_thread_born(self->model, event->trace->host, pid,
							       tid, event->time_ns));
	}
	g_hash_table_insert(process->threads_by_start, start_key(tid, start_time), traced);
	return traced;
}

static struct traced_thread *find_creator(struct threadline *self,
					  const struct traced_thread *child)
{
	const struct creator_key *key = &child->creator;
	struct thread *holder = model_find_thread(child->thread->process->host, key->tid);

	if (!holder || holder->process->pid != key->pid)
		return NULL;

	struct traced_thread *traced = traced_thread(self, holder);

	if (!key->start_time || !traced->start_time)
		return traced;
	return g_hash_table_lookup(traced->owner->threads_by_start,
				   start_key(key->tid, key->start_time));
}

void thread_find_creator_again(struct threadline *self, struct traced_thread *thread)
{
	struct traced_thread *creator = thread->thread->parent ? NULL : find_creator(self, thread);

	/* A later holder of the tid is not it. */
	if (creator && creator->start_time && creator->start_time < thread->start_time)
		model_thread_set_parent(thread->thread, creator->thread);
}

static void describe_creation(struct threadline *self, struct traced_thread *traced,
			      const struct event *event)
{
	traced->creator =
		(struct creator_key){ event_int(event, CREATOR_PID), event_int(event, CREATOR_TID),
				      event_uint(event, CREATOR_START_TIME) };

	struct thread *thread = traced->thread;
	struct traced_thread *creator = find_creator(self, traced);
	uint64_t routine = event_uint(event, START_ROUTINE);
	size_t depth;
	const uint64_t *frames = event_words(event, CREATED_AT, &depth);

	if (routine && !thread->helper)
		thread->start_routine = model_function_at(self->model, thread->process, routine);
	if (depth && !thread->helper)
		thread->created_at = model_path_at(self->model, thread->process, frames, depth);
	/* After an exec, the library knows less of this than it did before. */
	if (thread->parent && !event_uint(event, CREATOR_START_TIME)) {
		creator = traced_thread(self, thread->parent);
	} else if (creator) {
		model_thread_set_parent(thread, creator->thread);
	} else if (event_int(event, CREATOR_TID) && thread->ptid == ID_UNKNOWN) {
		thread->ptid = event_int(event, CREATOR_TID);
	}
	if (creator && !thread->created_at && creator->thread->process != thread->process)
		thread->created_at = creator->spawned_at;
}

static struct traced_thread *describe(struct threadline *self, const struct event *event, bool live)
{
	struct traced_thread *traced = identify(self, event);
	struct thread *thread = traced->thread;
	uint64_t flags = event_uint(event, FLAGS), end_time = event_uint(event, END_TIME);
	int64_t start_ns = trace_time(event->trace, event_uint(event, START_TIME));

	model_thread_rename(self->model, thread, event_string(event, NAME));
	thread->helper = flags & THREAD_HELPER;
	if (!traced->start_time) {
		traced->start_time = event_uint(event, START_TIME);
		describe_creation(self, traced, event);
	}
	/* The first thread starts a moment before it can say so, and that is time 0. */
	if (thread->start_ns == TIME_UNKNOWN && !(flags & THREAD_ADOPTED))
		thread->start_ns = live ? MAX(0, start_ns) : start_ns;
	if (end_time)
		model_thread_end(self->model, thread, trace_time(event->trace, end_time));
	else if (!thread->ended && !thread->helper)
		thread->batched |= traced_trace(self, event->trace)->packed;
	return traced;
}

bool on_thread_start(void *state, const struct event *event)
{
	if (comes_before_dump(state, event))
		return true;

	struct traced_thread *traced = describe(state, event, true);

	/* Its batches count from 0, so the loss of the first ones shows. */
	if (!(traced->owner->flags & PROCESS_FLIGHT))
		traced->packed.known = true;
	return true;
}

bool on_thread_dump(void *state, const struct event *event)
{
	named_process(state, event)->mapped = true;
	describe(state, event, false);
	return true;
}

bool on_thread_name(void *state, const struct event *event)
{
	struct threadline *self = state;

	if (!comes_before_dump(self, event))
		model_thread_rename(self->model, named_thread(self, event)->thread,
				    event_string(event, NAME));
	return true;
}

bool on_thread_end(void *state, const struct event *event)
{
	enum {
		ENDED_AT = 2,
		NEXT_BATCH
	};
	struct threadline *self = state;

	/* A thread that ends before the dump comes to it was never part of a late session. */
	if (comes_before_dump(self, event) ||
	    !model_find_thread(event->trace->host, event_int(event, FIELD_TID)))
		return true;

	struct traced_thread *traced = named_thread(self, event);
	int64_t end_ns = trace_time(event->trace, event_uint(event, ENDED_AT));

	if (traced->thread->ended)
		return true;
	if (traced_trace(self, event->trace)->packed)
		packed_expect(self, traced, event_uint(event, NEXT_BATCH), end_ns);
	else
		direct_give_up(self, traced, end_ns);
	model_thread_end(self->model, traced->thread, end_ns);
	g_clear_pointer(&traced->frames, g_array_unref);
	return true;
}
