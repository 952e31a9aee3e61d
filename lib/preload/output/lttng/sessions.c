/* SPDX-License-Identifier: MIT */
/*
 * Learns of sessions without polling. LTTng calls us on its listener thread, holding its own lock:
 * through a probe on the end of its state dump, when a session starts or asks for a dump; and
 * through an interposer, whenever it has changed which events are enabled.
 */
#include "lib/preload/output/lttng/sessions.h"

#include "lib/preload/output/lttng/lttng.h"
#include "lib/preload/output/lttng/probes.h"
#include "lib/preload/state/gate.h"
#include "tp/cyg-profile.h"
#include "tp/threadline.h"

EXPORT void lttng_ust_tp_probe_prune_release_queue(void);

/* Every tracepoint of this library; the linker gathers them. */
extern struct lttng_ust_tracepoint *const __start_lttng_ust_tracepoints_ptrs[] HIDDEN;
extern struct lttng_ust_tracepoint *const __stop_lttng_ust_tracepoints_ptrs[] HIDDEN;

static void (*review)(enum occasion occasion);

static uint32_t encoding_of(const struct lttng_ust_tracepoint *tracepoint)
{
	if (tracepoint == &lttng_ust_tracepoint_threadline___calls)
		return ENCODING_PACKED;
	if (tracepoint == &lttng_ust_tracepoint_lttng_ust_cyg_profile___func_entry ||
	    tracepoint == &lttng_ust_tracepoint_lttng_ust_cyg_profile___func_exit)
		return ENCODING_DIRECT;
	return 0;
}

static struct demand survey(bool give_serials)
{
	static uint32_t last_serial;
	struct demand demand = { 0, 0 };

	lttng_ust_tp_rcu_read_lock();
	for (struct lttng_ust_tracepoint *const *at = __start_lttng_ust_tracepoints_ptrs;
	     at < __stop_lttng_ust_tracepoints_ptrs; at++) {
		for (const struct lttng_ust_tracepoint_probe *probe = probes_of(*at); probe->func;
		     probe++) {
			struct lttng_ust_session *session = probe_session(probe);

			if (!session || !LOAD(session->active))
				continue;
			demand.events++;
			demand.encodings |= encoding_of(*at);
			if (give_serials && !LOAD(*session_serial(session)))
				STORE(*session_serial(session), ++last_serial);
		}
	}
	lttng_ust_tp_rcu_read_unlock();
	return demand;
}

struct demand tracer_demand(void)
{
	return survey(false);
}

void tracer_admit_sessions(void)
{
	survey(true);
}

/* At the end, because Trace Compass forgets all function names at the start of LTTng's dump. */
static void on_lttng_dump_end(void *data, struct lttng_ust_session *session)
{
	(void) data;
	(void) session;
	review(DUMP_REQUESTED);
}

void lttng_ust_tp_probe_prune_release_queue(void)
{
	NEXT(lttng_ust_tp_probe_prune_release_queue)();
	if (review)
		review(DEMAND_CHANGED);
}

void lttng_sessions_init(void (*review_function)(enum occasion occasion))
{
	review = review_function;
}

void lttng_sessions_follow(void)
{
	lttng_ust_tracepoint_provider_register("lttng_ust_statedump", "end",
					       (void (*)(void)) on_lttng_dump_end, NULL,
					       "struct lttng_ust_session *, session");
}
