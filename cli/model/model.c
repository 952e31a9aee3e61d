/* SPDX-License-Identifier: MIT */
/* The model's lifetime, and the facts about a trace as a whole. */
#include "cli/model/internal.h"

#include <string.h>

static void host_destroy(void *data)
{
	struct host *host = data;

	g_hash_table_unref(host->threads);
	g_hash_table_unref(host->processes);
	g_free(host);
}

static void process_destroy(void *data)
{
	struct process *process = data;

	address_space_destroy(process->space);
	g_strfreev((char **) process->command);
	g_free(process);
}

static void thread_destroy(void *data)
{
	points_discard(data);
	g_free(data);
}

static void stack_destroy(void *data)
{
	struct call_stack *stack = data;

	for (uint32_t i = 0; i < stack->depth; i++)
		g_bytes_unref(stack->frames[i].values);
	g_free(stack->frames);
	if (stack->number != 0)
		g_free(stack);
}

struct model *model_create(struct sink *sink, struct resolver *resolver)
{
	struct model *model = g_new0(struct model, 1);

	model->sink = sink;
	model->completeness = COMPLETENESS_UNKNOWN;
	model->resolver = resolver;
	model->hosts = g_ptr_array_new_with_free_func(host_destroy);
	model->processes = g_ptr_array_new_with_free_func(process_destroy);
	model->threads = g_ptr_array_new_with_free_func(thread_destroy);
	model->stacks = g_ptr_array_new_with_free_func(stack_destroy);
	model->filters = g_array_new(FALSE, FALSE, sizeof(struct trace_filter));
	model->strings = g_string_chunk_new(1 << 16);
	model->holding = g_ptr_array_new();
	functions_init(model);
	return model;
}

void model_finish(struct model *model)
{
	for (guint i = 0; i < model->threads->len; i++)
		points_release(model, model->threads->pdata[i], INT64_MAX);
	calls_close_all(model, model->stacks, model->end_ns);
}

void model_destroy(struct model *model)
{
	if (!model)
		return;
	/* A thread holds its own stack, so the stacks go first. */
	g_ptr_array_unref(model->stacks);
	g_ptr_array_unref(model->threads);
	g_ptr_array_unref(model->processes);
	g_ptr_array_unref(model->hosts);
	g_ptr_array_unref(model->holding);
	g_array_unref(model->filters);
	g_clear_pointer(&model->muted, g_hash_table_unref);
	g_clear_pointer(&model->patched, g_hash_table_unref);
	g_clear_pointer(&model->stubs, g_tree_unref);
	functions_deinit(model);
	g_string_chunk_free(model->strings);
	g_free(model);
}

const char *model_intern(struct model *model, const char *text)
{
	return text ? g_string_chunk_insert_const(model->strings, text) : NULL;
}

void model_add_filter(struct model *model, const char *name, const char *value, bool matched)
{
	struct trace_filter filter = { model_intern(model, name), model_intern(model, value),
				       matched };

	for (guint i = 0; i < model->filters->len; i++) {
		struct trace_filter *known = &g_array_index(model->filters, struct trace_filter, i);

		if (known->name == filter.name && known->value == filter.value) {
			known->matched |= matched;
			return;
		}
	}
	g_array_append_val(model->filters, filter);
}
