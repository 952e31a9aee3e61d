/* SPDX-License-Identifier: MIT */
/*
 * The collector's second thread, which never waits for LTTng. It hands the spool to new programs,
 * keeps the heartbeat going, and takes the recorder's requests.
 */
#pragma once

#include "cli/collector/arena.h"
#include "cli/session/collect/protocol.h"

/* Ends the process when the recorder hangs up. REQUESTS gets a copy of each that is not a ping. */
bool door_open(struct arena *arena, GAsyncQueue *requests, GError **error);
/* ERROR is NULL on success. Any thread may call it. */
void door_reply(const struct collector_request *request, const GError *error);
