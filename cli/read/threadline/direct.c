/* SPDX-License-Identifier: MIT */
/*
 * Direct events of a process that has our library. LTTng reports a loss only by stream and by
 * packet, so around one a thread's events wait until its next checkpoint shows, by their number,
 * that none of them is missing.
 */
#include "cli/read/threadline/state.h"
#include "cli/read/threadline/values.h"

/*
 * The most events kept back for one thread. The library writes a checkpoint (threadline:stack)
 * every 512 events, or every eighth of the stack's depth, so only a loss of checkpoints gets here.
 */
#define HELD_MAX (1 << 18)

/* A threadline:values event. */
struct announced_values {
	int64_t time_ns;
	uint64_t address;
	bool is_result;
	uint32_t size;
	uint8_t bytes[];
};

struct call {
	int64_t time_ns;
	uint64_t address;
	bool is_entry;
	bool made_up;                    /* by the library, to keep the stack balanced */
	struct announced_values *values; /* or NULL */
};

static void call_clear(void *call)
{
	g_free(((struct call *) call)->values);
}

static void play(struct threadline *self, struct traced_thread *traced, const struct call *call)
{
	struct thread *thread = traced->thread;
	const struct function *function = function_at(self, thread->process, call->address);
	const struct call_stack *stack = thread->stack;
	struct captured_list values = { 0 };

	traced->direct.events++;
	traced->direct.after_gap = false;
	if (call->values)
		values = (struct captured_list){ call->values->bytes, call->values->size };
	if (values.at && !call->is_entry && stack->depth &&
	    stack->frames[stack->depth - 1].function == function)
		values_add_result(self->model, thread, values);
	if (values.at && call->is_entry)
		values_enter(self->model, thread, function, call->time_ns, values);
	else if (call->is_entry)
		model_enter(self->model, thread, function, call->time_ns, call->made_up);
	else
		model_leave_function(self->model, thread, function, call->time_ns,
				     call->made_up ? CALL_UNWOUND : CALL_RETURNED);
}

static guint held_count(const struct direct_stream *stream)
{
	return stream->held ? stream->held->len : 0;
}

/* A flight recorder overwrites old events, of each CPU on its own, and reports no loss. */
static bool is_flight(const struct traced_thread *traced)
{
	return traced->owner->overwritten;
}

static void play_held(struct threadline *self, struct traced_thread *traced)
{
	for (guint i = 0; i < held_count(&traced->direct); i++)
		play(self, traced, &g_array_index(traced->direct.held, struct call, i));
	g_clear_pointer(&traced->direct.held, g_array_unref);
}

static void drop_held(struct threadline *self, struct traced_thread *traced, int64_t time_ns)
{
	struct direct_stream *stream = &traced->direct;

	if (!held_count(stream) && !stream->broken)
		return;
	if (!is_flight(traced))
		self->model->lost_events += held_count(stream);
	g_clear_pointer(&stream->held, g_array_unref);
	g_clear_pointer(&stream->values, g_free);
	stream->exits_left = stream->entries_left = 0;
	stream->broken = stream->counted = stream->proven = false;
	stack_gap(self, traced, time_ns);
}

void direct_give_up(struct threadline *self, struct traced_thread *traced, int64_t time_ns)
{
	/*
	 * A flight recorder overwrites its oldest events first. If a checkpoint has shown earlier
	 * ones to be complete, those after it are complete too.
	 */
	if (is_flight(traced) && traced->direct.proven && !traced->direct.broken)
		play_held(self, traced);
	drop_held(self, traced, time_ns);
}

static bool is_suspect(struct threadline *self, const struct traced_thread *traced,
		       const struct trace *trace)
{
	return traced->direct.broken || is_flight(traced) ||
	       traced_trace(self, trace)->lost_until_ns >= traced->direct.checked_ns;
}

bool direct_check(struct threadline *self, struct traced_thread *traced, const struct event *event,
		  uint64_t events)
{
	struct direct_stream *stream = &traced->direct;
	uint64_t surplus = stream->events + held_count(stream) - events;

	/*
	 * If LTTng lost nothing, the two counts differ only by an event that the thread was writing
	 * while another thread dumped its state.
	 */
	if (stream->counted && !is_suspect(self, traced, event->trace))
		return false;
	if (stream->counted) {
		bool under_way = is_flight(traced) && stream->proven && surplus == 1;

		stream->broken |= (surplus != 0 && !under_way) || stream->entries_left;
		stream->proven |= held_count(stream) > 0;
		if (!stream->broken)
			play_held(self, traced);
	}
	drop_held(self, traced, event->time_ns);

	bool stale = !stream->counted;

	if (stale)
		stream->events = events;
	stream->counted = true;
	stream->checked_ns = event->time_ns;
	traced->thread->batched = false;
	return stale;
}

static void finish_restack(struct threadline *self, struct traced_thread *traced, int64_t time_ns)
{
	GArray *frames = traced->frames;

	stack_assert(self, traced,
		     &(struct known_stack){ traced->direct.stack, frames->len, frames->len, 0,
					    (const uint64_t *) frames->data },
		     time_ns);
	g_array_set_size(frames, 0);
}

/* True if the event was one that a restack had announced. */
static bool continue_restack(struct threadline *self, struct traced_thread *traced,
			     const struct call *call)
{
	struct direct_stream *stream = &traced->direct;

	if (call->made_up && !call->is_entry && stream->exits_left) {
		stream->exits_left--;
		return true;
	}
	if (call->made_up && call->is_entry && stream->entries_left) {
		g_array_append_val(traced->frames, call->address);
		if (--stream->entries_left == 0)
			finish_restack(self, traced, call->time_ns);
		return true;
	}
	stream->broken |= stream->entries_left > 0;
	stream->exits_left = stream->entries_left = 0;
	return false;
}

bool on_values(struct threadline *self, const struct event *event,
	       const struct values_fields *fields)
{
	if (self->any_spooled || !self->model->sink->wants_values ||
	    traced_trace(self, event->trace)->packed || comes_before_dump(self, event, fields->pid))
		return true;

	struct direct_stream *stream = &named_thread(self, event, fields->pid, fields->tid)->direct;
	uint32_t size =
		MIN(fields->words.count, CAPTURED_MAX / sizeof(uint64_t)) * sizeof(uint64_t);

	stream->values = g_realloc(stream->values, sizeof(*stream->values) + size);
	*stream->values = (struct announced_values){ event->time_ns, fields->function,
						     fields->is_result, size };
	if (size)
		memcpy(stream->values->bytes, fields->words.at, size);
	return true;
}

/* After a loss, they may be another call's. Returns NULL then. */
static struct announced_values *take_values(struct direct_stream *stream, const struct call *call,
					    bool may_be_parted)
{
	g_autofree struct announced_values *values =
		call->made_up ? NULL : g_steal_pointer(&stream->values);

	if (!values || values->address != call->address || values->is_result == call->is_entry ||
	    may_be_parted)
		return NULL;
	return g_steal_pointer(&values);
}

static bool on_call(struct threadline *self, const struct event *event, bool is_entry)
{
	enum {
		ADDRESS,
		CALL_SITE
	};
	const struct traced_trace *trace = traced_trace(self, event->trace);

	if (self->any_spooled && trace->packed && !self->any_foreign_hooks)
		return true;

	struct thread *thread = event_thread(event);
	struct traced_thread *traced = thread ? traced_thread(self, thread) : NULL;

	if (!traced)
		return trace->packed;
	if (traced->direct.speaker)
		traced = traced->direct.speaker;
	if (!traced->owner->trace || traced->owner->flags & PROCESS_FOREIGN_HOOKS)
		return false;

	struct direct_stream *stream = &traced->direct;
	struct call call = { event->time_ns, event_uint(event, ADDRESS), is_entry,
			     !event_uint(event, CALL_SITE), NULL };

	/* A session that enables both encodings has each call twice; use the packed copy. */
	if (trace->packed || traced->thread->ended || continue_restack(self, traced, &call))
		return true;

	bool is_checked = trace->has_stack && trace->has_restack;

	call.values = take_values(
		stream, &call,
		!is_checked && stream->values &&
			(is_flight(traced) || trace->lost_until_ns >= stream->values->time_ns));
	if (!is_checked || !is_suspect(self, traced, event->trace)) {
		/*
		 * The session did not enable threadline:restack, so these made-up entries come
		 * unannounced. They repeat the stack that a state dump gave, which must be dropped
		 * first.
		 */
		if (call.made_up && is_entry && stream->counted && !trace->has_restack) {
			model_unwind(self->model, traced->thread, 0, call.time_ns, CALL_GAP);
			stream->counted = false;
		}
		play(self, traced, &call);
		call_clear(&call);
		return true;
	}
	if (held_count(stream) == HELD_MAX)
		drop_held(self, traced, call.time_ns);
	if (!stream->held) {
		stream->held = g_array_new(FALSE, FALSE, sizeof(call));
		g_array_set_clear_func(stream->held, call_clear);
	}
	stream->broken |= call.made_up && is_entry;
	traced->thread->batched = true;
	g_array_append_val(stream->held, call);
	return true;
}

bool on_direct_entry(void *state, const struct event *event)
{
	return on_call(state, event, true);
}

bool on_direct_exit(void *state, const struct event *event)
{
	return on_call(state, event, false);
}

bool on_restack(struct threadline *self, const struct event *event,
		const struct restack_fields *fields)
{
	if (self->any_spooled || comes_before_dump(self, event, fields->pid))
		return true;

	struct traced_thread *traced = named_thread(self, event, fields->pid, fields->tid);
	struct thread *carrier = event_thread(event);
	struct direct_stream *stream = &traced->direct;
	uint64_t reason = fields->reason;

	if (traced_trace(self, event->trace)->packed)
		return true;
	if (carrier)
		traced_thread(self, carrier)->direct.speaker =
			carrier != traced->thread ? traced : NULL;
	if (traced->thread->ended || fields->depth > MODEL_MAX_DEPTH)
		return true;
	/* The library also counted events that this session did not record: count anew. */
	if (reason == RESTACK_FIRST || reason == RESTACK_RESUMED)
		stream->counted = false;
	direct_check(self, traced, event, fields->direct_events);
	stream->events = fields->direct_events;
	stack_was_paused(traced, fields->pauses);
	if (reason == RESTACK_RESUMED && !stream->after_gap)
		stack_gap(self, traced, event->time_ns);
	stream->exits_left = fields->exits;
	stream->entries_left = fields->depth;
	stream->stack = fields->stack;
	if (!traced->frames)
		traced->frames = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	g_array_set_size(traced->frames, 0);
	if (reason != RESTACK_HIDDEN && !stream->entries_left)
		finish_restack(self, traced, event->time_ns);
	return true;
}
