/* SPDX-License-Identifier: MIT */
/*
 * Writes whatever a model is fed as CTF that Trace Compass opens as it is, and that reads back
 * whole. It needs one pass: events wait in a temporary file until the threads' facts are final.
 *
 * Time 0 is written as the clock value host->origin_ns, which must not be negative, with
 * host->clock_offset_ns as the clock's offset. Cores come from POINT_SCHED, and messages from
 * POINT_LINK.
 */
#pragma once

#include "cli/model/selection.h"
#include "cli/write/budget.h"

/* At the top of every export. */
#define SYMBOLS_ELF "symbols.elf"
#define SYMBOLS_TEXT "symbols.txt"

struct ctf_export;

/*
 * DIRECTORY exists, and is empty but for dotfiles. FINAL_PATH is where it will be once complete:
 * Trace Compass finds the function names by an absolute path.
 */
struct ctf_export *ctf_export_create(const char *directory, const char *final_path, GError **error);
/* If the sink is behind a selection's filter; before the first event. */
void ctf_export_select(struct ctf_export *export, const struct selection *selection);
void ctf_export_limit(struct ctf_export *export, struct export_limits limits);
/* For model_create(). It sets `done` after a write error, which ctf_export_finish() reports. */
struct sink *ctf_export_sink(struct ctf_export *export);
/* After model_finish(). */
bool ctf_export_finish(struct ctf_export *export, const struct model *model, GError **error);
/* After that: how many calls Trace Compass has to analyse. */
uint64_t ctf_export_calls(const struct ctf_export *export);
void ctf_export_destroy(struct ctf_export *export);
typedef struct ctf_export CtfExport;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CtfExport, ctf_export_destroy)
