/* SPDX-License-Identifier: MIT */
/* Threads: start, name and end. The same facts may come many times, in any state dump. */
#include "cli/read/threadline/state.h"

/*
 * A tid and a start time identify a thread. Two keys collide only if the threads started a whole
 * multiple of 2^42 ns (73 minutes) apart, to the nanosecond.
 */
static void *start_key(int64_t tid, uint64_t start_time)
{
	return GSIZE_TO_POINTER(start_time + ((uint64_t) tid << 42));
}

static struct traced_thread *identify(struct threadline *self, const struct event *event,
				      const struct thread_fields *fields)
{
	struct traced_process *process = named_process(self, event, fields->pid);
	int64_t pid = fields->pid, tid = fields->tid;
	uint64_t start_time = fields->start_time;
	int64_t start_ns = trace_time(event->trace, start_time);
	struct traced_thread *traced =
		g_hash_table_lookup(process->threads_by_start, start_key(tid, start_time));

	if (traced)
		return traced;
	traced = named_thread(self, event, fields->pid, fields->tid);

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

	/* A thread that got the creator's tid after the child started is not the creator. */
	if (creator && creator->start_time && creator->start_time < thread->start_time)
		model_thread_set_parent(thread->thread, creator->thread);
}

static void describe_creation(struct threadline *self, struct traced_thread *traced,
			      const struct thread_fields *fields)
{
	traced->creator = (struct creator_key){ fields->creator_pid, fields->creator_tid,
						fields->creator_start_time };

	struct thread *thread = traced->thread;
	struct traced_thread *creator = find_creator(self, traced);
	uint64_t routine = fields->start_routine;
	struct words frames = fields->created_at;

	if (routine && !thread->helper) {
		thread->start_routine = model_function_at(self->model, thread->process, routine);
		runs_describe(self, traced, fields->callable);
	}
	if (frames.count && !thread->helper)
		thread->created_at =
			model_path_at(self->model, thread->process, frames.at, frames.count);
	/* After an exec the library no longer knows the creator: keep the one found before. */
	if (thread->parent && !fields->creator_start_time) {
		creator = traced_thread(self, thread->parent);
	} else if (creator) {
		model_thread_set_parent(thread, creator->thread);
	} else if (fields->creator_tid && thread->ptid == ID_UNKNOWN) {
		thread->ptid = fields->creator_tid;
	}
	if (creator && !thread->created_at && creator->thread->process != thread->process)
		thread->created_at = creator->spawned_at;
}

static struct traced_thread *describe(struct threadline *self, const struct event *event,
				      const struct thread_fields *fields, bool live)
{
	struct traced_thread *traced = identify(self, event, fields);
	struct thread *thread = traced->thread;
	uint64_t flags = fields->flags, end_time = fields->end_time;
	int64_t start_ns = trace_time(event->trace, fields->start_time);

	model_thread_rename(self->model, thread, fields->name);
	thread->helper = flags & THREAD_HELPER;
	thread->adopted = flags & THREAD_ADOPTED;
	if (!traced->start_time) {
		traced->start_time = fields->start_time;
		describe_creation(self, traced, fields);
	}
	/* The main thread starts just before the trace's first event, which is time 0. */
	if (thread->start_ns == TIME_UNKNOWN && !(flags & THREAD_ADOPTED))
		thread->start_ns = live ? MAX(0, start_ns) : start_ns;
	if (end_time)
		model_thread_end(self->model, thread, trace_time(event->trace, end_time));
	else if (!thread->ended && !thread->helper)
		thread->batched |= traced_trace(self, event->trace)->packed;
	return traced;
}

bool on_thread_start(struct threadline *self, const struct event *event,
		     const struct thread_fields *fields)
{
	if (comes_before_dump(self, event, fields->pid))
		return true;

	struct traced_thread *traced = describe(self, event, fields, true);

	traced->tallies_count = true;
	/* A new thread's first batch is number 0, so any other number shows a loss. */
	if (!traced->owner->overwritten)
		traced->packed.known = traced->packed.calls_known = true;
	return true;
}

bool on_thread_dump(struct threadline *self, const struct event *event,
		    const struct thread_fields *fields)
{
	named_process(self, event, fields->pid)->mapped = true;
	describe(self, event, fields, false);
	return true;
}

bool on_thread_name(struct threadline *self, const struct event *event,
		    const struct thread_name_fields *fields)
{
	if (!comes_before_dump(self, event, fields->pid))
		model_thread_rename(self->model,
				    named_thread(self, event, fields->pid, fields->tid)->thread,
				    fields->name);
	return true;
}

bool on_thread_end(struct threadline *self, const struct event *event,
		   const struct thread_end_fields *fields)
{
	/*
	 * Skip a thread that was running when the session started, and ended before the state dump
	 * listed it.
	 */
	if (comes_before_dump(self, event, fields->pid) ||
	    !model_find_thread(event->trace->host, fields->tid))
		return true;

	struct traced_thread *traced = named_thread(self, event, fields->pid, fields->tid);
	int64_t end_ns = trace_time(event->trace, fields->end_time);

	if (traced->thread->ended)
		return true;
	if (traced_trace(self, event->trace)->packed) {
		packed_expect(self, traced, fields->next_batch, end_ns);
		packed_expect_calls(self, traced, fields->calls, event);
		packed_count(self, traced, fields->calls, fields->time);
	} else {
		direct_give_up(self, traced, end_ns);
	}
	model_thread_end(self->model, traced->thread, end_ns);
	g_clear_pointer(&traced->frames, g_array_unref);
	return true;
}
