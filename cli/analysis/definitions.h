/* SPDX-License-Identifier: MIT */
/* A static function in a header has a copy in each file that uses it; the first stands for all. */
#pragma once

#include "cli/model/objects.h"

/* An empty set, for g_hash_table_unref(). */
GHashTable *definitions_create(void);
const struct function *definitions_find(GHashTable *definitions, const struct function *function);
