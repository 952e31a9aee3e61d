/* SPDX-License-Identifier: MIT */
/* Keeps what each exported trace's own numbers stand for. */
#include "cli/read/exported/numbers.h"

/* Times in fields stay within this, so that sums cannot overflow. */
#define MAX_TIME (INT64_C(1) << 61)

struct numbers *exported_numbers(struct exported *self, const struct event *event)
{
	guint id = event->trace->id;

	if (G_UNLIKELY(id >= self->traces->len))
		g_ptr_array_set_size(self->traces, id + 1);
	if (G_UNLIKELY(!self->traces->pdata[id])) {
		struct numbers state = {
			.base_ns = event->time_ns,
			.functions = g_ptr_array_new(),
			.processes = g_hash_table_new(NULL, NULL),
			.threads = g_hash_table_new(NULL, NULL),
			.stacks = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
		};

		self->traces->pdata[id] = g_memdup2(&state, sizeof(state));
	}
	return self->traces->pdata[id];
}

struct thread *exported_thread(struct exported *self, const struct event *event, uint32_t id)
{
	return g_hash_table_lookup(exported_numbers(self, event)->threads, GUINT_TO_POINTER(id));
}

struct thread *exported_own_thread(struct exported *self, const struct event *event)
{
	const struct export_context *context = event->context;

	return exported_thread(self, event, context->threadline_id);
}

int64_t exported_now(const struct event *event)
{
	const struct export_context *context = event->context;

	return MAX(event->time_ns - context->threadline_shift_ns, 0);
}

int64_t exported_time(struct exported *self, const struct event *event, int64_t time_ns)
{
	return time_ns < -MAX_TIME || time_ns > MAX_TIME
		       ? TIME_UNKNOWN
		       : exported_numbers(self, event)->base_ns + time_ns;
}

const char *exported_text(struct exported *self, const char *text)
{
	return text[0] ? model_intern(self->model, text) : NULL;
}

const struct function *exported_function(struct exported *self, const struct event *event,
					 uint64_t address)
{
	const GPtrArray *functions = exported_numbers(self, event)->functions;
	uint64_t id = (address - EXPORT_ADDRESS(0)) / EXPORT_FUNCTION_SIZE;

	return id < functions->len ? functions->pdata[id]
				   : model_function_named(self->model, "??", NULL, 0);
}

const struct call_path *exported_path(struct exported *self, const struct event *event,
				      struct words addresses)
{
	size_t depth = addresses.count;
	g_autofree const struct function **functions = g_new(const struct function *, depth);

	for (size_t i = 0; i < depth; i++)
		functions[i] = exported_function(self, event, addresses.at[i]);
	return depth > 0 ? model_path(self->model, functions, depth) : NULL;
}

struct call_stack *exported_coroutine(struct exported *self, const struct event *event,
				      struct process *process, uint32_t number)
{
	GHashTable *stacks = exported_numbers(self, event)->stacks;
	int64_t key = (int64_t) process->id << 32 | number;
	struct call_stack *stack = g_hash_table_lookup(stacks, &key);

	if (!stack) {
		stack = model_stack_create(self->model, process);
		stack->number = number;
		g_hash_table_insert(stacks, g_memdup2(&key, sizeof(key)), stack);
	}
	return stack;
}

static void numbers_destroy(void *data)
{
	struct numbers *state = data;

	if (!state)
		return;
	g_ptr_array_unref(state->functions);
	g_hash_table_unref(state->processes);
	g_hash_table_unref(state->threads);
	g_hash_table_unref(state->stacks);
	g_free(state);
}

static void holds_destroy(void *holds)
{
	if (holds)
		g_array_unref(holds);
}

void *exported_create(struct model *model)
{
	struct exported *self = g_new0(struct exported, 1);

	self->model = model;
	self->traces = g_ptr_array_new_with_free_func(numbers_destroy);
	self->holds = g_ptr_array_new_with_free_func(holds_destroy);
	return self;
}

void exported_destroy(void *state)
{
	g_ptr_array_unref(((struct exported *) state)->traces);
	g_ptr_array_unref(((struct exported *) state)->holds);
	g_free(state);
}
