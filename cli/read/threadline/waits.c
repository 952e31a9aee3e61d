/* SPDX-License-Identifier: MIT */
/* The waits library's events. */
#include "cli/read/threadline/state.h"

#include <string.h>

enum {
	KIND = 2,
	OBJECT,
	START_TIME,
	FRAMES,
	/* Of a wait that has ended. */
	OUTCOME,
	BY_TID,
	BY_TIME,
	BY_FRAMES,
	/* Of one that has not. */
	HOLDERS = OUTCOME,
};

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
				       const struct event *event, unsigned int field)
{
	size_t depth;
	const uint64_t *frames = event_words(event, field, &depth);

	if (depth == 0 || depth > MODEL_MAX_DEPTH)
		return NULL;
	return model_path_at(self->model, process, frames, (uint32_t) depth);
}

/* The time in FIELD, which cannot be later than the event. */
static int64_t past_time(const struct event *event, unsigned int field)
{
	uint64_t time = event_uint(event, field);

	return event->time_ns -
	       (int64_t) MIN(event->clock - MIN(time, event->clock), (uint64_t) LONGEST_WAIT_NS);
}

static struct thread *thread_of(struct threadline *self, const struct event *event,
				unsigned int field)
{
	return model_thread(self->model, event->trace->host, event_int(event, FIELD_PID),
			    event_int(event, field), event->time_ns);
}

static struct point describe(struct threadline *self, struct thread *thread,
			     const struct event *event)
{
	struct wait_event wait = {
		.kind = model_intern(self->model, event_string(event, KIND)),
		.address = event_uint(event, OBJECT),
		.start_ns = past_time(event, START_TIME),
		.stack = path_of(self, thread->process, event, FRAMES),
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

bool on_wait(void *state, const struct event *event)
{
	struct threadline *self = state;

	if (comes_before_dump(self, event))
		return true;

	struct thread *thread = thread_of(self, event, FIELD_TID);
	struct point point = describe(self, thread, event);

	point.wait.timed_out = strcmp(event_string(event, OUTCOME), "timeout") == 0;
	if (event_int(event, BY_TID) > 0) {
		/* A holder that has died may be of another process. */
		point.wait.by = model_find_thread(event->trace->host, event_int(event, BY_TID));
		if (!point.wait.by)
			point.wait.by = thread_of(self, event, BY_TID);
		point.wait.by_stack = path_of(self, thread->process, event, BY_FRAMES);
		if (event_uint(event, BY_TIME))
			point.wait.by_ns = MAX(past_time(event, BY_TIME), point.wait.start_ns);
	}
	model_point(self->model, thread, &point);
	return true;
}

/* One point for each holder that is in the trace, or one with none. */
bool on_wait_pending(void *state, const struct event *event)
{
	struct threadline *self = state;

	if (comes_before_dump(self, event))
		return true;

	struct thread *thread = thread_of(self, event, FIELD_TID);
	struct point point = describe(self, thread, event);
	size_t count;
	const uint64_t *tids = event_words(event, HOLDERS, &count);

	point.wait.ongoing = true;
	for (size_t i = 0; i < count; i++) {
		struct thread *holder = model_find_thread(event->trace->host, (int64_t) tids[i]);

		if (!holder)
			continue;
		point.wait.by = holder;
		model_point(self->model, thread, &point);
	}
	if (!point.wait.by)
		model_point(self->model, thread, &point);
	return true;
}
