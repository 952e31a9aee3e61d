/* SPDX-License-Identifier: MIT */
/* The collector as an LTTng application. Only its main thread emits. */
#include "cli/collector/outlet.h"

#include "cli/util/nanoseconds.h"
#include "lib/format/message.h"
#include "tp/emit.h"

#include <glib.h>
#include <lttng/ust-getcpu.h>
#include <poll.h>

/* A third of a second of one busy thread. After that, the program waits for the snapshot. */
#define HELD_MAX (64 << 20)
#define RETRY_MS 1

static struct collector_settings rings;
static uint64_t bytes_emitted, last_time;
static _Atomic uint64_t batches_emitted; /* the door's thread reads it */
static GByteArray *held;                 /* of messages; or NULL */

/*
 * LTTng has a ring for each CPU. Which one the collector runs on says nothing, and moving between
 * them at the scheduler's whim would leave some rings of a flight recorder with nothing recent.
 */
static int current_ring(void)
{
	return (int) (bytes_emitted / rings.ring_stride % rings.ring_count);
}

/*
 * lttng-ust waits for room in a full ring with poll(NULL, 0, 100), though the consumer daemon needs
 * about a millisecond. Every traced thread would soon wait as long.
 */
int poll(struct pollfd *fds, nfds_t count, int limit_ms)
{
	if (count == 0)
		limit_ms = MIN(limit_ms, RETRY_MS);

	const struct timespec limit = { limit_ms / 1000, limit_ms % 1000 * NS_PER_MS };

	return ppoll(fds, count, limit_ms < 0 ? NULL : &limit, NULL);
}

void outlet_init(const struct collector_settings *settings)
{
	rings = *settings;
	lttng_ust_getcpu_override(current_ring);
}

static void fire(enum event_id id, const union event_fields *fields)
{
	tp_emit(id, fields);
	if (id != EVENT_calls)
		return;
	bytes_emitted += message_size(id, fields);
	batches_emitted++;
}

uint64_t outlet_batches(void)
{
	return batches_emitted;
}

uint64_t outlet_take_time(uint64_t time_ns)
{
	return last_time = MAX(time_ns, last_time + 1);
}

void outlet_emit(enum event_id id, void *fields)
{
	uint64_t *time = fields;

	*time = outlet_take_time(*time);
	if (!held) {
		fire(id, fields);
		return;
	}

	guint end = held->len;

	g_byte_array_set_size(held, end + message_size(id, fields));
	message_write((struct ring){ held->data, SIZE_MAX }, end, id, fields);
}

void outlet_hold(void)
{
	if (!held)
		held = g_byte_array_new();
}

bool outlet_is_full(void)
{
	return held && held->len >= HELD_MAX;
}

void outlet_release(void)
{
	g_autoptr(GByteArray) messages = g_steal_pointer(&held);
	union event_fields fields;
	enum event_id id;

	for (guint at = 0; messages && at < messages->len;) {
		const struct message_header *message = (const void *) (messages->data + at);

		if (message_parse(message, message->size, &id, &fields))
			fire(id, &fields);
		at += message->size;
	}
}
