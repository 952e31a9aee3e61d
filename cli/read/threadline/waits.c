/* SPDX-License-Identifier: MIT */
/* The waits library's events. */
#include "cli/read/threadline/state.h"

#include <string.h>

/* Longer than any machine stays up, and short enough to add and subtract safely. */
#define LONGEST_WAIT_NS (INT64_C(1) << 60)

/* Finding a symbol takes far longer than the rest of an event. */
struct known_name {
	uint64_t address, space;
	const char *name;
};

static guint name_hash(const void *key)
{
	return g_int64_hash(&((const struct known_name *) key)->address);
}

static gboolean name_equal(const void *left, const void *right)
{
	const struct known_name *a = left, *b = right;

	return a->address == b->address && a->space == b->space;
}

GHashTable *data_names_create(void)
{
	return g_hash_table_new_full(name_hash, name_equal, g_free, NULL);
}

static const char *data_name(struct threadline *self, struct process *process, uint64_t address)
{
	struct known_name key = { address, (uint64_t) process->id << 32 | process->map_version,
				  NULL };
	const struct known_name *known = g_hash_table_lookup(self->data_names, &key);

	if (known)
		return known->name;
	key.name = model_data_name(self->model, process, address);
	if (key.name)
		g_hash_table_add(self->data_names, g_memdup2(&key, sizeof(key)));
	return key.name;
}

static const struct call_path *path_of(struct threadline *self, struct process *process,
				       struct words frames)
{
	if (frames.count == 0 || frames.count > MODEL_MAX_DEPTH)
		return NULL;
	return model_path_at(self->model, process, frames.at, frames.count);
}

/* The model's time for a clock value, which cannot be later than the event. */
static int64_t past_time(const struct event *event, uint64_t time)
{
	return event->time_ns -
	       (int64_t) MIN(event->clock - MIN(time, event->clock), (uint64_t) LONGEST_WAIT_NS);
}

static struct thread *thread_of(struct threadline *self, const struct event *event, int64_t pid,
				int64_t tid)
{
	return model_thread(self->model, event->trace->host, pid, tid, event->time_ns);
}

static struct point describe(struct threadline *self, struct thread *thread,
			     const struct event *event, const struct wait_fields *fields)
{
	struct wait_event wait = {
		.kind = model_intern(self->model, fields->kind),
		.address = fields->object,
		.start_ns = past_time(event, fields->start_time),
		.stack = path_of(self, thread->process, fields->frames),
		.by_ns = TIME_UNKNOWN,
	};

	if (strcmp(wait.kind, "join") == 0) {
		const struct thread *other =
			model_find_thread(event->trace->host, (int64_t) wait.address);

		wait.name = other ? other->name : NULL;
	} else {
		wait.name = data_name(self, thread->process, wait.address);
	}
	return (struct point){ .kind = POINT_WAIT, .time_ns = event->time_ns, .wait = wait };
}

bool on_wait_holders(struct threadline *self, const struct event *event,
		     const struct wait_holders_fields *fields)
{
	if (comes_before_dump(self, event, fields->pid))
		return true;

	struct traced_thread *waiter =
		traced_thread(self, thread_of(self, event, fields->pid, fields->tid));
	struct hold hold = { .stack = path_of(self, waiter->thread->process, fields->frames) };

	if (waiter->holds_time != fields->start_time)
		g_clear_pointer(&waiter->holds, g_array_unref);
	waiter->holds_time = fields->start_time;
	for (uint32_t i = 0; i < MIN(fields->holders.count, fields->held.count); i++) {
		int32_t tid = fields->holders.at[i];

		hold.thread = tid > 0 ? thread_of(self, event, fields->pid, tid) : NULL;
		hold.ns = (int64_t) MIN(fields->held.at[i], (uint64_t) LONGEST_WAIT_NS);
		holds_add(&waiter->holds, hold);
	}
	return true;
}

bool on_wait(struct threadline *self, const struct event *event, const struct wait_fields *fields)
{
	if (comes_before_dump(self, event, fields->pid))
		return true;

	struct thread *thread = thread_of(self, event, fields->pid, fields->tid);
	struct point point = describe(self, thread, event, fields);
	struct traced_thread *traced = traced_thread(self, thread);
	g_autoptr(GArray) holds = g_steal_pointer(&traced->holds);

	if (traced->holds_time == fields->start_time)
		wait_set_holds(&point.wait, holds);
	point.wait.timed_out = strcmp(fields->outcome, "timeout") == 0;
	if (fields->by_tid > 0) {
		/* The tid may be of another process, if a shared mutex's owner has died. */
		point.wait.by = model_find_thread(event->trace->host, fields->by_tid);
		if (!point.wait.by)
			point.wait.by = thread_of(self, event, fields->pid, fields->by_tid);
		point.wait.by_stack = path_of(self, thread->process, fields->by_frames);
		if (fields->by_time)
			point.wait.by_ns =
				MAX(past_time(event, fields->by_time), point.wait.start_ns);
	}
	model_point(self->model, thread, &point);
	return true;
}

/* One point for each holder that is in the trace, or one with none. */
bool on_wait_pending(struct threadline *self, const struct event *event,
		     const struct wait_pending_fields *fields)
{
	if (comes_before_dump(self, event, fields->pid))
		return true;

	struct thread *thread = thread_of(self, event, fields->pid, fields->tid);
#define SAME(kind, name) .name = fields->name,
	struct wait_fields so_far = { FIELDS_OF_ANY_WAIT(SAME) };
#undef SAME
	struct point point = describe(self, thread, event, &so_far);

	point.wait.ongoing = true;
	for (uint32_t i = 0; i < fields->holders.count; i++) {
		struct thread *holder =
			model_find_thread(event->trace->host, fields->holders.at[i]);

		if (!holder)
			continue;
		point.wait.by = holder;
		model_point(self->model, thread, &point);
	}
	if (!point.wait.by)
		model_point(self->model, thread, &point);
	return true;
}
