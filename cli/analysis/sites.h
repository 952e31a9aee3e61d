/* SPDX-License-Identifier: MIT */
/* Which function of a stack says most about where a lock is used. */
#pragma once

#include "cli/model/objects.h"

/* Whether it belongs to the C or C++ run-time, even if its code is in the program. */
bool function_is_runtime(const struct function *function);
/* A copy, to be freed, without those unless it has no others. NULL for an empty path or NULL. */
struct call_path *path_without_runtime(const struct call_path *path);
/* The innermost that is outside those. PATH is not empty. */
const struct function *place_of_use(const struct call_path *path);
/* The same, but past the program's own wrappers of locks too, such as Mutex::Lock or item_unlock.
 */
const struct function *call_site(const struct call_path *path);
