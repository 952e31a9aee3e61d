/* SPDX-License-Identifier: MIT */
/* The symbols that are saved with a recording. docs/reading.md specifies the file. */
#pragma once

#include "cli/symbols/table.h"
#include "cli/util/output.h"

#define SAVED_SYMBOLS_FILE OUTPUT_MARKER "-symbols"

/* A set of them maps each module, by path and build id, to its struct table. */
GHashTable *saved_create(void);
/* NULL if the set does not have the module. */
struct table *saved_find(GHashTable *saved, const struct module *module);
/* The same, or else the table of that build under another path, as through a link. */
struct table *saved_find_build(GHashTable *saved, const struct module *module);
/* As saved_find(), but adds the module. */
struct table *saved_get(GHashTable *saved, const struct module *module);

/* Changes TEXT. After an error the set holds what came before it. PATH is for messages. */
bool saved_parse(GHashTable *saved, const char *path, char *text, GError **error);
void saved_write(GHashTable *saved, FILE *out);
/* Writes the file of the recording in DIRECTORY. */
bool saved_store(GHashTable *saved, const char *directory, GError **error);

/* For other tables that are keyed by a module, and must outlive the model that it came from. */
GHashTable *module_map_create(GDestroyNotify destroy_value);
void module_map_insert(GHashTable *map, const struct module *module, void *value);
