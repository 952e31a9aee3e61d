/* SPDX-License-Identifier: MIT */
/* Reads one process's queue, which that process may fill with anything, at any moment. */
#pragma once

#include "cli/collector/arena.h"

struct queue {
	struct spool_header *header;
	uint32_t head, tail; /* our own copies */
	uint32_t woken_at;   /* the tail when a sleeping thread was last woken */
	struct message_header next;
};

enum queue_state {
	QUEUE_EMPTY,
	QUEUE_READY, /* `next` is the header of a message */
	QUEUE_DAMAGED,
};

/* Learns what the process has added since the last time, and peeks. */
enum queue_state queue_refresh(struct queue *queue);
enum queue_state queue_peek(struct queue *queue);
/* The message that was peeked. FIELDS last until the next call for any queue. False if damaged. */
bool queue_take(struct queue *queue, enum event_id *id, union event_fields *fields);
/* Wakes the thread that waits for room, if there is one. */
void queue_wake(struct queue *queue);
