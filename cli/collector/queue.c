/* SPDX-License-Identifier: MIT */
/* A message is copied out of the spool before any of it is believed. */
#include "cli/collector/queue.h"

/* A thread that waits is woken as soon as it has this much to go on with. */
#define WAKING_ROOM (SPOOL_QUEUE_SIZE / 4)

enum queue_state queue_refresh(struct queue *queue)
{
	queue->head = SHARED_LOAD(queue->header->head);
	if (SHARED_LOAD(queue->header->magic) != SPOOL_MAGIC ||
	    SHARED_LOAD(queue->header->tail) != queue->tail ||
	    queue->head - queue->tail > SPOOL_QUEUE_SIZE)
		return QUEUE_DAMAGED;
	return queue_peek(queue);
}

enum queue_state queue_peek(struct queue *queue)
{
	const struct message_header *next = &queue->next;
	uint32_t backlog = queue->head - queue->tail;

	if (backlog == 0)
		return QUEUE_EMPTY;
	ring_read(spool_queue(queue->header), queue->tail, &queue->next, sizeof(*next));
	return next->size >= sizeof(*next) && next->size <= MIN(backlog, SPOOL_MESSAGE_MAX)
		       ? QUEUE_READY
		       : QUEUE_DAMAGED;
}

bool queue_take(struct queue *queue, enum event_id *id, union event_fields *fields)
{
	static uint64_t copy[SPOOL_MESSAGE_MAX / sizeof(uint64_t)];

	ring_read(spool_queue(queue->header), queue->tail, copy, queue->next.size);
	queue->tail += queue->next.size;
	SHARED_STORE(queue->header->tail, queue->tail);
	if (queue->tail - queue->woken_at >= WAKING_ROOM)
		queue_wake(queue);
	return message_parse(copy, queue->next.size, id, fields);
}

void queue_wake(struct queue *queue)
{
	queue->woken_at = queue->tail;
	/* Pairs with the thread's store of this, after which its futex reads the tail. */
	if (SHARED_LOAD(queue->header->waiting))
		arena_wake(&queue->header->tail);
}
