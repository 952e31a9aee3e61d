/* SPDX-License-Identifier: MIT */
/*
 * Learns of sessions without polling. LTTng calls us on its listener thread, holding its own lock:
 * through a probe on the end of its state dump, when a session starts or asks for a dump; and
 * through an interposer, whenever it has changed which events are enabled.
 */
#include "lib/preload/sessions.h"

#include "lib/preload/dump.h"
#include "lib/preload/flusher.h"
#include "lib/preload/real.h"
#include "lib/preload/shield.h"
#include "tp/cyg-profile.h"
#include "tp/threadline.h"

EXPORT void lttng_ust_tp_probe_prune_release_queue(void);

/* Every tracepoint of this library; the linker gathers them. */
extern struct lttng_ust_tracepoint *const __start_lttng_ust_tracepoints_ptrs[] HIDDEN;
extern struct lttng_ust_tracepoint *const __stop_lttng_ust_tracepoints_ptrs[] HIDDEN;

enum occasion {
	PROCESS_STARTED,
	DUMP_REQUESTED,
	EVENTS_CHANGED,
};

struct census {
	uint32_t probes; /* that write to a running session */
	uint32_t encodings;
};

static bool following;
static struct lock census_lock; /* serialises dumps too */
static struct census current;
static uint32_t last_serial;

uint32_t sessions_encodings(void)
{
	return LOAD(current.encodings);
}

bool sessions_any(void)
{
	return LOAD(current.probes) > 0;
}

static uint32_t encoding_of(const struct lttng_ust_tracepoint *tracepoint)
{
	if (tracepoint == &lttng_ust_tracepoint_threadline___calls)
		return ENCODING_PACKED;
	if (tracepoint == &lttng_ust_tracepoint_lttng_ust_cyg_profile___func_entry ||
	    tracepoint == &lttng_ust_tracepoint_lttng_ust_cyg_profile___func_exit)
		return ENCODING_DIRECT;
	return 0;
}

static struct census take_census(bool give_serials)
{
	struct census census = { 0, 0 };

	lttng_ust_tp_rcu_read_lock();
	for (struct lttng_ust_tracepoint *const *at = __start_lttng_ust_tracepoints_ptrs;
	     at < __stop_lttng_ust_tracepoints_ptrs; at++) {
		for (const struct lttng_ust_tracepoint_probe *probe = probes_of(*at); probe->func;
		     probe++) {
			struct lttng_ust_session *session = probe_session(probe);

			if (!session || !LOAD(session->active))
				continue;
			census.probes++;
			census.encodings |= encoding_of(*at);
			if (give_serials && !LOAD(*session_serial(session)))
				STORE(*session_serial(session), ++last_serial);
		}
	}
	lttng_ust_tp_rcu_read_unlock();
	return census;
}

static void review(void *data)
{
	enum occasion occasion = *(enum occasion *) data;

	lock_acquire(&census_lock);

	struct census before = current, now = take_census(false);
	bool dump = occasion == EVENTS_CHANGED ? now.probes > before.probes : now.probes > 0;

	STORE(current.probes, now.probes);
	/* A session must know the process, its modules and its threads before their calls. */
	if (dump) {
		dump_facts(occasion == PROCESS_STARTED);
		take_census(true);
	}
	STORE(current.encodings, now.encodings);
	if (dump)
		dump_stacks();
	else if (now.probes != before.probes)
		dump_close_gates();
	lock_release(&census_lock);
	if (now.probes)
		flusher_wake();
}

static void review_if_following(enum occasion occasion)
{
	if (LOAD_ACQUIRE(following))
		shielded_in_place(review, &occasion);
}

/* At the end, because Trace Compass forgets all function names at the start of LTTng's dump. */
static void on_lttng_dump_end(void *data, struct lttng_ust_session *session)
{
	(void) data;
	(void) session;
	review_if_following(DUMP_REQUESTED);
}

void lttng_ust_tp_probe_prune_release_queue(void)
{
	REAL(lttng_ust_tp_probe_prune_release_queue)();
	review_if_following(EVENTS_CHANGED);
}

void sessions_start(void)
{
	static bool registered;

	if (!registered)
		lttng_ust_tracepoint_provider_register("lttng_ust_statedump", "end",
						       (void (*)(void)) on_lttng_dump_end, NULL,
						       "struct lttng_ust_session *, session");
	registered = true;
	STORE_RELEASE(following, true);
	review_if_following(PROCESS_STARTED);
}

void sessions_count_only(void)
{
	STORE(current.encodings, ENCODING_COUNTED);
}

void sessions_keep_packed_only(void)
{
	STORE(following, false);
	STORE(current.encodings, current.encodings == ENCODING_DIRECT
					 ? ENCODING_COUNTED
					 : current.encodings & ~ENCODING_DIRECT);
}

void sessions_suspend(void)
{
	STORE(following, false);
	census_lock = (struct lock){ 0 };
	current = (struct census){ 0, 0 };
}
