/* SPDX-License-Identifier: MIT */
/* Streaming JSON that stays valid whatever bytes the names hold. */
#pragma once

#include "cli/model/model.h"

#include <stdio.h>

/* Start with `struct json json = { .out = file }`. Write errors show in ferror(). */
struct json {
	FILE *out;
	/* Each element of an array at most this deep starts a line; the outermost value is 1. */
	unsigned int line_depth;
	unsigned int depth;
	bool needs_comma;
};

/* KEY is NULL for an element of an array, and for an outermost value, which ends its line. */
void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

/* TEXT is valid JSON already. */
void json_literal(struct json *json, const char *key, const char *text);
void json_null(struct json *json, const char *key);
void json_bool(struct json *json, const char *key, bool value);
void json_int(struct json *json, const char *key, int64_t value);
void json_uint(struct json *json, const char *key, uint64_t value);
/* These write null for what is unknown: NULL, TIME_UNKNOWN and ID_UNKNOWN. */
void json_string(struct json *json, const char *key, const char *text);
void json_time(struct json *json, const char *key, int64_t ns);
void json_id(struct json *json, const char *key, int64_t id);
/* An array of function names, outermost first; null for NULL. */
void json_path(struct json *json, const char *key, const struct call_path *path);
void json_call_end(struct json *json, const char *key, enum call_end how);
/* The fields of a mark_event, or one of them; null for NULL. */
void json_variant(struct json *json, const char *key, GVariant *value);

/* Members that several commands share. */
void json_source(struct json *json, const struct function *function); /* file, line */
void json_thread(struct json *json, const struct thread *thread);     /* id, pid, tid, name, ptid */
void json_muted(struct json *json, const struct model *model);        /* muted: names and calls */
/* complete, lost_calls, lost_events, dropped_calls */
void json_losses(struct json *json, const struct model *model);

/* TEXT as a JSON string with its quotes, for names that are written many times. */
char *json_quote(const char *text);
