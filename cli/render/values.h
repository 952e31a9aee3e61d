/* SPDX-License-Identifier: MIT */
/* A call's arguments and result, in JSON and after its function's name. */
#pragma once

#include "cli/model/values.h"
#include "cli/render/json.h"

/* As in `open(path = "/a") = 3`, printable; a C++ name loses its own list. To be freed. */
char *call_label(const struct function *function, GBytes *values);

/* Only what a JSON value can say of it. */
void json_value(struct json *json, const char *key, const struct value *value);
/* Whether that is all that there is to say. */
bool json_value_is_whole(const struct value *value);
/* The members `args` and `result`, as far as VALUES has them; nothing for NULL. */
void json_values(struct json *json, GBytes *values);
