/* SPDX-License-Identifier: MIT */
/* A journal's records, one to a line, as text and JSON. */
#pragma once

#include "cli/analysis/journal.h"
#include "cli/render/terminal.h"

/* replay-text.c */
struct replay_text *replay_text_create(const struct model *model, const struct terminal *terminal,
				       bool interleaved);
void replay_text_destroy(struct replay_text *text);
void replay_text_put(struct replay_text *text, const struct journal_cursor *cursor);
/* After the last record of a thread. */
void replay_text_end_thread(struct replay_text *text, const struct journal_cursor *cursor);

/* replay-json.c */
void replay_json_put(FILE *out, const struct model *model, const struct journal_cursor *cursor);
