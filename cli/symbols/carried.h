/* SPDX-License-Identifier: MIT */
/* The symbols that a trace carries for its plugins. */
#pragma once

#include "cli/symbols/table.h"

/* A set of tables, each read when it is first needed. */
GHashTable *carried_tables_create(void);
/* NULL if the trace has none for this module. */
struct table *carried_table_of(GHashTable *tables, const struct module *module);
