/* SPDX-License-Identifier: MIT */
/* What LTTng has attached to a tracepoint, and which session each of those probes serves. */
#pragma once

#include "lib/preload/base/base.h"

#include <lttng/tracepoint-types.h>
#include <lttng/ust-events.h>

/*
 * The probes of a tracepoint, up to one with no function; never NULL. Each writes to one channel
 * of one session. Use them inside an RCU read section of LTTng's.
 */
static inline const struct lttng_ust_tracepoint_probe *
probes_of(const struct lttng_ust_tracepoint *tracepoint)
{
	static const struct lttng_ust_tracepoint_probe none;
	const struct lttng_ust_tracepoint_probe *probes = LOAD_ACQUIRE(tracepoint->probes);

	return probes ? probes : &none;
}

/* NULL if the probe serves a trigger instead. */
static inline struct lttng_ust_session *
probe_session(const struct lttng_ust_tracepoint_probe *probe)
{
	const struct lttng_ust_event_common *event = probe->data;

	if (event->type != LTTNG_UST_EVENT_TYPE_RECORDER)
		return NULL;
	return ((const struct lttng_ust_event_recorder *) event->child)->chan->parent->session;
}

/*
 * Only a session that has had our dump has a serial. A restarted session must be told from a new
 * one at the same address, and LTTng shows applications no identity; so the serial lives in the
 * padding of its session object, which LTTng allocates cleared and whose layout is frozen.
 */
static inline uint32_t *session_serial(struct lttng_ust_session *session)
{
	_Static_assert(offsetof(struct lttng_ust_session, priv) == 2 * sizeof(uint32_t),
		       "there is padding after struct_size");
	return (uint32_t *) session + 1;
}
