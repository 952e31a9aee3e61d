/* SPDX-License-Identifier: MIT */
/* Which function of a stack says most about where a lock is used. */
#pragma once

#include "cli/model/objects.h"

/* The innermost that is outside the C and C++ run-times. PATH is not empty. */
const struct function *place_of_use(const struct call_path *path);
/* The same, but past the program's own wrappers of locks too, such as Mutex::Lock or item_unlock.
 */
const struct function *call_site(const struct call_path *path);
