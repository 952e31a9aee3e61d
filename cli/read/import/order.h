/* SPDX-License-Identifier: MIT */
/* Merges a log's calls, spans and messages by time, with each caller before its callees. */
#pragma once

#include "cli/read/import/log.h"

struct player {
	/* False to stop. */
	bool (*play)(struct player *player, struct log_record record);
	/* Whether a call of no length lies in a call that was played, and that ends at its time. */
	bool (*is_last_callee)(struct player *player, struct log_record call);
};

/* False if the player stopped. */
bool order_play(struct call_log *log, struct player *player);
