/* SPDX-License-Identifier: MIT */
/*
 * Names for the addresses in a trace. They come from the user's symbol lists, else from what was
 * saved with the recording, else from the binaries. No binary is opened until an address needs it.
 */
#pragma once

#include "cli/model/resolver.h"

struct symbols;

/* SYSROOT, if not NULL, is searched for binaries and debug files before the root directory. */
struct symbols *symbols_create(const char *sysroot);
void symbols_destroy(struct symbols *symbols);
typedef struct symbols Symbols;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Symbols, symbols_destroy)

/* For model_create(). It warns, once for each module, when it has to do without names. */
struct resolver *symbols_resolver(struct symbols *symbols);

/* The processes of the model being read. Those that still run are searched for lost binaries. */
void symbols_set_processes(struct symbols *symbols, const GPtrArray *processes);

/* Adds the output of nm, or a perf map. */
bool symbols_add_list(struct symbols *symbols, const char *path, GError **error);
/* Adds what was saved with the recordings below DIRECTORY, or else with the one that holds it. */
void symbols_load_saved(struct symbols *symbols, const char *directory);
/* Saves with a recording every symbol that was found in a binary: call it after a full pass. */
bool symbols_save(struct symbols *symbols, const char *directory, GError **error);
