/* SPDX-License-Identifier: MIT */
/* The waited-on objects, the blocked threads and the deadlocks as JSON. */
#include "cli/render/blocked.h"
#include "cli/render/waits.h"

static void put_holds(struct json *json, const char *key, const GArray *holds)
{
	json_begin_array(json, key);
	for (guint i = 0; holds && i < holds->len; i++)
		json_hold(json, NULL, &g_array_index(holds, struct hold, i));
	json_end_array(json);
}

static void put_longest(struct json *json, const struct waited_object *object)
{
	const struct wait_event *wait = &object->longest;

	json_begin_object(json, "longest");
	json_id(json, "tid", object->longest_waiter->tid);
	json_path(json, "stack", wait->stack);
	json_id(json, "by_tid", wait->by ? wait->by->tid : ID_UNKNOWN);
	json_path(json, "by_stack", wait->by_stack);
	put_holds(json, "holders", wait->holds);
	json_time(json, "start_ns", wait->start_ns);
	json_bool(json, "timed_out", wait->timed_out);
	json_bool(json, "ongoing", wait->ongoing);
	json_end_object(json);
}

static void put_object(struct json *json, const struct waited_object *object)
{
	g_autofree char *name = wait_object_name(object->process, &object->longest);
	g_autoptr(GArray) shares = waits_wakers(object);
	g_autoptr(GArray) holds = waits_holders(object);

	json_begin_object(json, NULL);
	json_string(json, "kind", object->kind);
	if (object->instances) {
		json_string(json, "name", object->site ? object->site->name : NULL);
		json_uint(json, "objects", g_hash_table_size(object->instances));
	} else {
		json_string(json, "name", name);
	}
	json_id(json, "pid", object->process->pid);
	json_wait_address(json, &object->longest);
	json_uint(json, "count", object->count);
	json_uint(json, "timeouts", object->timeouts);
	json_uint(json, "ongoing", object->ongoing);
	json_int(json, "total_ns", object->total_ns);
	json_int(json, "max_ns", object->max_ns);
	put_longest(json, object);
	put_holds(json, "held_by", holds);
	json_begin_array(json, "ended_by");
	for (guint i = 0; i < shares->len; i++) {
		const struct waker_share *share = &g_array_index(shares, struct waker_share, i);

		json_begin_object(json, NULL);
		json_id(json, "tid", share->thread->tid);
		json_int(json, "total_ns", share->total_ns);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
}

void waits_print_json(const struct waits_view *view, FILE *out)
{
	const struct waits *waits = view->waits;
	g_autoptr(GPtrArray) objects = waits_by_total(waits);
	g_autoptr(GPtrArray) cycles = blocked_deadlocks(&waits->blocked, view->model);
	struct json json = { .out = out, .line_depth = 2 };

	json_begin_object(&json, NULL);
	json_losses(&json, view->model);
	json_begin_array(&json, "objects");
	for (guint i = 0; i < objects->len; i++)
		put_object(&json, objects->pdata[i]);
	json_end_array(&json);
	json_begin_array(&json, "blocked");
	for (guint i = 0; i < view->model->threads->len; i++) {
		const struct blocked_thread *entry =
			blocked_find(&waits->blocked, view->model->threads->pdata[i]);

		if (!entry)
			continue;
		json_begin_object(&json, NULL);
		json_id(&json, "pid", entry->thread->process->pid);
		json_id(&json, "tid", entry->thread->tid);
		json_blocked(&json, entry);
		json_end_object(&json);
	}
	json_end_array(&json);
	json_deadlocks(&json, cycles);
	json_end_object(&json);
}
