/* SPDX-License-Identifier: MIT */
/* Names what threads wait on, and prints cycles. */
#include "cli/render/blocked.h"

#include "cli/analysis/sites.h"
#include "cli/render/labels.h"
#include "cli/util/names.h"
#include "cli/util/phrase.h"

#include <inttypes.h>
#include <string.h>

#define MAX_FRAMES 8

static bool is_join(const struct wait_event *wait)
{
	return strcmp(wait->kind, "join") == 0;
}

char *wait_object_name(const struct process *process, const struct wait_event *wait)
{
	if (is_join(wait)) {
		const struct thread *other =
			wait->by ? wait->by
				 : model_find_thread(process->host, (int64_t) wait->address);

		return other ? thread_label(other)
			     : g_strdup_printf("thread (tid %" PRIu64 ")", wait->address);
	}
	if (wait->name)
		return g_strdup(wait->name);
	if (!wait->stack || wait->stack->depth == 0)
		return g_strdup_printf("0x%" PRIx64, wait->address);

	g_autofree char *place = function_label(place_of_use(wait->stack));

	return g_strconcat("used in ", place, NULL);
}

char *wait_object_label(const struct process *process, const struct wait_event *wait)
{
	if (is_join(wait) || wait->name || !wait->stack || wait->stack->depth == 0)
		return wait_object_name(process, wait);

	g_autofree char *place = bare_function_name(place_of_use(wait->stack)->name);

	return g_strdup_printf("0x%" PRIx64 " (used in %s)", wait->address, place);
}

char *blocked_label(const struct blocked_thread *entry)
{
	const struct wait_event *wait = &entry->wait;
	g_autofree char *name = wait_object_label(entry->thread->process, wait);

	if (is_join(wait))
		return g_strconcat("waits to join ", name, NULL);

	GString *text = g_string_new(NULL);

	g_string_printf(text, "waits on %s %s", wait->kind, name);
	for (guint i = 0; i < entry->holders->len; i++) {
		const struct thread *holder = entry->holders->pdata[i];
		g_autofree char *label = thread_label(holder);

		g_string_append_printf(text, "%s %s", i ? " and" : ", held by",
				       holder == entry->thread ? "itself" : label);
		if (holder->ended && holder->end_ns < entry->seen_ns)
			g_string_append(text, ", which has ended");
	}
	return g_string_free(text, FALSE);
}

static void print_cycle(const GPtrArray *cycle, const struct terminal *terminal)
{
	terminal_say(terminal, STYLE_PLAIN, "%s", "");
	terminal_say(terminal, STYLE_BAD, "Deadlock of %s:", counted(cycle->len, "thread").text);
	for (guint i = 0; i < cycle->len; i++) {
		const struct blocked_thread *entry = cycle->pdata[i];
		g_autofree char *who = thread_label(entry->thread);
		g_autofree char *what = blocked_label(entry);

		terminal_say(terminal, STYLE_PLAIN, "  %s %s", who, what);
		if (entry->wait.stack) {
			g_autofree char *path = path_label(entry->wait.stack, MAX_FRAMES);

			terminal_say(terminal, STYLE_FAINT, "      in %s", path);
		}
	}
}

void deadlocks_print_text(const GPtrArray *cycles, const struct terminal *terminal)
{
	for (guint i = 0; i < cycles->len; i++)
		print_cycle(cycles->pdata[i], terminal);
}

void json_wait_address(struct json *json, const struct wait_event *wait)
{
	g_autofree char *address = g_strdup_printf("0x%" PRIx64, wait->address);

	json_string(json, "address", is_join(wait) ? NULL : address);
}

void json_hold(struct json *json, const char *key, const struct hold *hold)
{
	json_begin_object(json, key);
	json_id(json, "tid", hold->thread ? hold->thread->tid : ID_UNKNOWN);
	json_time(json, "held_ns", hold->ns);
	json_path(json, "stack", hold->stack);
	json_end_object(json);
}

void json_blocked(struct json *json, const struct blocked_thread *entry)
{
	g_autofree char *name = wait_object_name(entry->thread->process, &entry->wait);

	json_string(json, "kind", entry->wait.kind);
	json_string(json, "name", name);
	json_wait_address(json, &entry->wait);
	json_time(json, "start_ns", entry->wait.start_ns);
	json_path(json, "stack", entry->wait.stack);
	json_begin_array(json, "holder_tids");
	for (guint i = 0; i < entry->holders->len; i++)
		json_id(json, NULL, ((const struct thread *) entry->holders->pdata[i])->tid);
	json_end_array(json);
}

void json_deadlocks(struct json *json, const GPtrArray *cycles)
{
	json_begin_array(json, "deadlocks");
	for (guint i = 0; i < cycles->len; i++) {
		const GPtrArray *cycle = cycles->pdata[i];

		json_begin_array(json, NULL);
		for (guint j = 0; j < cycle->len; j++)
			json_id(json, NULL,
				((const struct blocked_thread *) cycle->pdata[j])->thread->tid);
		json_end_array(json);
	}
	json_end_array(json);
}
