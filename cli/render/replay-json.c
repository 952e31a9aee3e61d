/* SPDX-License-Identifier: MIT */
/* One JSON object for each call or other event. */
#include "cli/render/blocked.h"
#include "cli/render/replay.h"
#include "cli/render/values.h"

static void put_call(struct json *json, const struct model *model,
		     const struct journal_record *call)
{
	const struct function *function = model->functions->pdata[call->id];
	bool whole = record_is_whole(call);

	json_string(json, "function", function->name);
	json_time(json, "start_ns", call->inherited ? TIME_UNKNOWN : call->start_ns);
	json_time(json, "duration_ns", whole ? call->end_ns - call->start_ns : TIME_UNKNOWN);
	json_bool(json, "inherited", call->inherited);
	json_call_end(json, "end", call->how);
	if (!whole) {
		json_int(json, "first_seen_ns", call->start_ns);
		json_int(json, "last_seen_ns", call->end_ns);
	}
}

static void put_peer(struct json *json, const char *key, const char *tid_key,
		     const struct thread *thread)
{
	json_id(json, key, thread ? (int64_t) thread->id : ID_UNKNOWN);
	json_id(json, tid_key, thread ? thread->tid : ID_UNKNOWN);
}

static void put_wait(struct json *json, const struct point *point)
{
	const struct wait_event *wait = &point->wait;

	json_string(json, "event", "wait");
	json_string(json, "kind", wait->kind);
	json_string(json, "name", wait->name);
	json_wait_address(json, wait);
	json_time(json, "duration_ns",
		  wait->ongoing ? TIME_UNKNOWN : point->time_ns - wait->start_ns);
	json_bool(json, "timed_out", wait->timed_out);
	put_peer(json, "by", "by_tid", wait->by);
	json_path(json, "by_stack", wait->by_stack);
	if (wait->longest_hold.ns)
		json_hold(json, "holder", &wait->longest_hold);
	else
		json_null(json, "holder");
}

static void put_point(struct json *json, const struct point *point)
{
	if (point->kind == POINT_WAIT) {
		put_wait(json, point);
	} else if (point->kind == POINT_LINK) {
		json_string(json, "event", "message");
		json_string(json, "name", point->link.label);
		put_peer(json, "to", "to_tid", point->link.to);
		json_time(json, "received_ns", point->link.received_ns);
	} else {
		json_string(json, "event", "tracepoint");
		json_string(json, "name", point->mark.name);
		json_variant(json, "fields", point->mark.fields);
	}
}

void replay_json_put(FILE *out, const struct model *model, const struct journal_cursor *cursor)
{
	const struct journal_record *record = &cursor->record;
	struct json json = { .out = out };

	json_begin_object(&json, NULL);
	json_uint(&json, "thread", cursor->thread->id);
	json_id(&json, "pid", cursor->thread->process->pid);
	json_id(&json, "tid", cursor->thread->tid);
	json_uint(&json, "stack", cursor->stack);
	json_uint(&json, "depth", record->depth);
	if (record->kind == RECORD_CALL) {
		put_call(&json, model, record);
		json_values(&json, cursor->values);
	} else if (record->kind == RECORD_POINT) {
		json_int(&json, "start_ns", record->start_ns);
		put_point(&json, &cursor->point);
	} else {
		json_int(&json, "start_ns", record->start_ns);
		json_string(&json, "event", "gap");
		json_int(&json, "duration_ns", record->end_ns - record->start_ns);
	}
	json_end_object(&json);
}
