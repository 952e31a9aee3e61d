/* SPDX-License-Identifier: MIT */
/* Where the collector's events go: into LTTng's tracepoints, or into memory during a snapshot. */
#pragma once

#include "cli/session/collect/protocol.h"
#include "lib/format/events.h"

#include <stdbool.h>

void outlet_init(const struct collector_settings *settings);
/* TIME_NS, or else the first time after the last that was taken. Readers merge by these times. */
uint64_t outlet_take_time(uint64_t time_ns);
/*
 * FIELDS is the structure of the event's class, whose time goes through outlet_take_time(). Blocks
 * while LTTng's buffer is full.
 */
void outlet_emit(enum event_id id, void *fields);
/* How many batches of calls have gone to the tracepoint, whether or not a session took them. */
uint64_t outlet_batches(void);

void outlet_hold(void);
/* Whether it is held, and should be given no more. */
bool outlet_is_full(void);
void outlet_release(void);
