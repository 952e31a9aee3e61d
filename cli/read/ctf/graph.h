/* SPDX-License-Identifier: MIT */
/* One trace opened with libbabeltrace2, whose streams can be read in any interleaving. */
#pragma once

#include <babeltrace2/babeltrace.h>
#include <glib.h>
#include <stdbool.h>

struct graph;

/* Only in a process of its own: this takes over standard error. */
bool graph_load_plugin(GError **error);
/* DIRECTORIES ends with NULL. The caller holds the first reference. */
struct graph *graph_open(const char *const *directories, GError **error);
struct graph *graph_ref(struct graph *graph);
void graph_unref(struct graph *graph);

unsigned int graph_stream_count(const struct graph *graph);
/*
 * The stream's next message, which lasts until the next call for that stream. NULL at its end,
 * with *error set if it is damaged; its file is closed by then.
 */
const bt_message *graph_next(struct graph *graph, unsigned int stream, GError **error);

/* For what the caller knows of this graph's event classes, which go with it. */
GHashTable *graph_classes(struct graph *graph);
