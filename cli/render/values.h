/* SPDX-License-Identifier: MIT */
/* A call's arguments and result, in JSON and after its function's name. */
#pragma once

#include "cli/model/values.h"
#include "cli/render/json.h"

/* As in `open(path = "/a") = 3`, printable; a C++ name loses its own list. To be freed. */
char *call_label(const struct function *function, GBytes *values);

/* The members `args` and `result`, as far as VALUES has them; nothing for NULL. */
void json_values(struct json *json, GBytes *values);
/* One object, for a viewer: a member for each parameter, and `result`. To be freed. */
char *json_values_by_name(GBytes *values);
