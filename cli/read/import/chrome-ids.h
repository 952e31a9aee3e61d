/* SPDX-License-Identifier: MIT */
/* Joins the events of Chrome's JSON that share an id: flows, and async spans. */
#pragma once

#include "cli/read/import/log.h"

struct chrome_ids;

struct chrome_ids *chrome_ids_create(struct call_log *log);
void chrome_ids_destroy(struct chrome_ids *ids);
typedef struct chrome_ids ChromeIds;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ChromeIds, chrome_ids_destroy)

/*
 * RECORD is a point of a flow, or the entry or exit of an async span, whose `other` is then the
 * name by which the two are matched. Records belong together if their IDENTITY is the same; any of
 * its texts may be NULL.
 */
void chrome_ids_add(struct chrome_ids *ids, struct log_record record, const char *const *identity,
		    size_t count);
/* After the last record: adds the messages and spans to the log. */
bool chrome_ids_join(struct chrome_ids *ids);
