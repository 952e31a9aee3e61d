/* SPDX-License-Identifier: MIT */
/* Sorts any number of records in bounded memory, through a temporary file. */
#pragma once

#include "cli/read/import/record.h"

#include <glib.h>

/* 10 MiB of records. A billion of them make 4,000 runs, which one merge still handles. */
#define SORTER_RUN_LENGTH (1u << 18)

struct sorter;

/* Failures are stored in *ERROR, unless it is set already. */
struct sorter *sorter_create(record_order *before, size_t run_length, GError **error);
void sorter_destroy(struct sorter *sorter);
typedef struct sorter Sorter;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sorter, sorter_destroy)

bool sorter_add(struct sorter *sorter, const struct record *record);

/* Once, after the last record was added. */
void sorter_start(struct sorter *sorter);
/* The least record not yet passed, valid until sorter_next(). NULL at the end or on a failure. */
const struct record *sorter_peek(const struct sorter *sorter);
void sorter_next(struct sorter *sorter);
