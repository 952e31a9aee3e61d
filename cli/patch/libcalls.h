// SPDX-License-Identifier: MIT
/* Plans --libcalls. The slots stay as the loader fills them; only jumps and calls through them
 * change. */
#pragma once

#include "cli/patch/module-plan.h"

/* The jumps and calls through the slots of imports, as struct instruction. */
GArray *libcalls_find(const struct image *image);
/* Why calls of this import must not be traced; or NULL. */
const char *libcalls_objection(const char *name);
/* Whether only a compiler's own code calls it, so that users do not miss it. */
bool libcalls_is_plumbing(const char *name);
