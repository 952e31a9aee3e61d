/* SPDX-License-Identifier: MIT */
/*
 * Streams the objects of a JSON log as flat lists of members. They may stand one after another, in
 * an array that need not be closed, or in the array under one key of an outer object.
 */
#pragma once

#include "cli/read/import/log.h"

struct json_member {
	const char *key; /* a member of a member is "args.name"; anything deeper is left out */
	char *value;     /* as text, numbers digit for digit; NULL for null */
};

struct json_object {
	uint32_t line;
	bool is_outer; /* the object around the array, which comes after the elements */
	const struct json_member *members;
	size_t count;
};

/* Called for each object. False to stop reading. */
typedef bool json_object_handler(void *data, const struct json_object *object);

/* Whether TEXT starts with an object or an array of them, after any comments and code fence. */
bool json_objects_recognise(const char *text);
/*
 * LIST_KEY is the key of the array in an outer object, or NULL if the format has none. With one,
 * bulk is no fault: members of the outer object, and members of members, lose their values where
 * those would make the object larger than half a MiB.
 */
bool json_objects_read(struct call_log *log, const char *list_key, json_object_handler *handler,
		       void *data);
