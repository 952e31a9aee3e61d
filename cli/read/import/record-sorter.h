/* SPDX-License-Identifier: MIT */
/* Sorts any number of records in bounded memory, through a temporary file. */
#pragma once

#include "cli/read/import/record.h"

#include <glib.h>

/* 10 MiB of records. A billion of them make 4,000 runs, which one merge still handles. */
#define SORTER_RUN_LENGTH (1u << 18)

struct record_sorter;

/* Failures are stored in *ERROR, unless it is set already. */
struct record_sorter *record_sorter_create(record_order *before, size_t run_length, GError **error);
void record_sorter_destroy(struct record_sorter *sorter);
typedef struct record_sorter RecordSorter;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecordSorter, record_sorter_destroy)

bool record_sorter_add(struct record_sorter *sorter, const struct log_record *record);

/* Once, after the last record was added. */
void record_sorter_start(struct record_sorter *sorter);
/* The least record left, valid until record_sorter_next(). NULL at the end or after a failure. */
const struct log_record *record_sorter_peek(const struct record_sorter *sorter);
void record_sorter_next(struct record_sorter *sorter);
