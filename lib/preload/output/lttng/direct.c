/* SPDX-License-Identifier: MIT */
/*
 * Direct events. We call the tracepoints' probes ourselves, since made-up events must reach only
 * the session that lacks them. They are the stock provider's where that library is loaded too.
 */
#include "lib/preload/output/direct.h"

#include "lib/preload/base/clock.h"
#include "lib/preload/base/pool.h"
#include "lib/preload/output/lttng/probes.h"
#include "lib/preload/state/shield.h"
#include "tp/cyg-profile.h"
#include "tp/threadline.h"

#include <pthread.h>

#define ENTRY (&lttng_ust_tracepoint_lttng_ust_cyg_profile___func_entry)
#define EXIT (&lttng_ust_tracepoint_lttng_ust_cyg_profile___func_exit)
#define RESTACK (&lttng_ust_tracepoint_threadline___restack)
#define VALUES (&lttng_ust_tracepoint_threadline___values)

#define for_each_probe(probe, tracepoint)                                              \
	for (const struct lttng_ust_tracepoint_probe *(probe) = probes_of(tracepoint); \
	     (probe)->func; (probe)++)

typedef void call_probe(void *event, uintptr_t function, uintptr_t call_site);
typedef void restack_probe(void *event, const struct restack_fields *fields);
typedef void values_probe(void *event, const struct values_fields *fields);

/* 0 unless the probe writes to a session that runs, and that has had our dump. */
static uint32_t running_serial(const struct lttng_ust_tracepoint_probe *probe)
{
	struct lttng_ust_session *session = probe_session(probe);

	return session && LOAD(session->active) ? LOAD(*session_serial(session)) : 0;
}

static bool session_runs(uint32_t serial)
{
	for_each_probe (probe, ENTRY)
		if (running_serial(probe) == serial)
			return true;
	for_each_probe (probe, EXIT)
		if (running_serial(probe) == serial)
			return true;
	return false;
}

static struct view *find_view(struct direct *direct, uint32_t serial)
{
	for (size_t i = 0; i < VIEWS_MAX; i++)
		if (direct->views[i].session == serial)
			return &direct->views[i];
	return NULL;
}

static void make_up(const struct lttng_ust_tracepoint *tracepoint, const struct view *view,
		    uintptr_t function)
{
	for_each_probe (probe, tracepoint)
		if (running_serial(probe) == view->session)
			((call_probe *) probe->func)(probe->data, function, 0);
}

static void announce(const struct direct *direct, const struct view *view,
		     enum restack_reason reason, uint32_t exits)
{
	const struct restack_fields fields = {
		.time = clock_ns(),
		.pid = direct->facts->pid,
		.tid = direct->facts->tid,
		.reason = reason,
		.exits = exits,
		.pauses = direct->gate->pauses,
		.stack = direct->shadow->stack->id,
		.depth = reason == RESTACK_HIDDEN ? 0 : visible_depth(direct->shadow),
		.direct_events = direct->events,
	};
	for_each_probe (probe, RESTACK)
		if (running_serial(probe) == view->session)
			((restack_probe *) probe->func)(probe->data, &fields);
}

static void thaw(struct view *view)
{
	pool_free(view->frozen, view->frozen_depth * sizeof(*view->frozen));
	view->frozen = NULL;
	view->frozen_depth = 0;
}

static void freeze(const struct direct *direct, struct view *view)
{
	uint32_t depth = visible_depth(direct->shadow);
	bool was_live = view->state == VIEW_LIVE;

	view->state = VIEW_FROZEN;
	if (!was_live)
		return;
	view->frozen = depth ? pool_alloc(depth * sizeof(*view->frozen)) : NULL;
	view->frozen_depth = view->frozen ? depth : 0;
	for (uint32_t i = 0; i < view->frozen_depth; i++)
		view->frozen[i] = frame_function(&direct->shadow->stack->frames[i + 1]);
}

/* Closes what the session saw last, and opens what is open now. */
static void catch_up(const struct direct *direct, struct view *view, enum restack_reason reason)
{
	announce(direct, view, reason, view->frozen_depth);
	for (uint32_t i = view->frozen_depth; i > 0; i--)
		make_up(EXIT, view, view->frozen[i - 1]);
	thaw(view);
	for (uint32_t i = 1, depth = visible_depth(direct->shadow); i <= depth; i++)
		make_up(ENTRY, view, frame_function(&direct->shadow->stack->frames[i]));
	view->state = VIEW_LIVE;
}

static void freeze_stopped(struct direct *direct)
{
	for (struct view *view = direct->views; view < direct->views + VIEWS_MAX; view++)
		if (view->session && view->state != VIEW_FROZEN && !session_runs(view->session))
			freeze(direct, view);
}

/* An unused view, else that of the oldest stopped session, which is most likely destroyed. */
static struct view *spare_view(struct direct *direct)
{
	struct view *spare = NULL;

	for (struct view *view = direct->views; view < direct->views + VIEWS_MAX; view++)
		if ((!view->session || view->state == VIEW_FROZEN) &&
		    (!spare || view->session < spare->session))
			spare = view;
	return spare;
}

struct mismatch {
	struct direct *direct;
	uint32_t serial;
};

static void mend_views(void *data)
{
	struct direct *direct = ((struct mismatch *) data)->direct;
	uint32_t serial = ((struct mismatch *) data)->serial;

	freeze_stopped(direct);
	if (!serial)
		return;

	struct view *view = find_view(direct, serial);

	if (view) {
		catch_up(direct, view,
			 view->state == VIEW_FROZEN ? RESTACK_RESUMED : RESTACK_SHOWN);
	} else if ((view = spare_view(direct))) {
		thaw(view);
		view->session = serial;
		catch_up(direct, view, RESTACK_FIRST);
	}
}

/* Whether the probe's session has seen the thread's stack as it is, and still runs. */
static ALWAYS_INLINE bool in_step(struct direct *direct,
				  const struct lttng_ust_tracepoint_probe *probe, bool may_mend)
{
	struct lttng_ust_session *session = probe_session(probe);

	if (unlikely(!session))
		return true;

	uint32_t serial = LOAD(*session_serial(session));
	struct view *view = serial ? find_view(direct, serial) : NULL;
	bool live = view && view->state == VIEW_LIVE;
	/* Read last: the probe reads it again at once, and a stop in between would unbalance. */
	bool runs = serial && LOAD(session->active);

	if (likely(live == runs) || !may_mend)
		return live && runs;
	shielded(mend_views, &(struct mismatch){ direct, runs ? serial : 0 });
	return runs && LOAD(session->active);
}

static ALWAYS_INLINE void call_probes(struct direct *direct, enum op_kind kind, uintptr_t function,
				      uintptr_t call_site, bool may_mend)
{
	lttng_ust_tp_rcu_read_lock();
	for_each_probe (probe, kind == OP_ENTER ? ENTRY : EXIT)
		if (in_step(direct, probe, may_mend))
			((call_probe *) probe->func)(probe->data, function, call_site);
	lttng_ust_tp_rcu_read_unlock();
}

void direct_emit_plainly(struct direct *direct, enum op_kind kind, uintptr_t function,
			 uintptr_t call_site)
{
	call_probes(direct, kind, function, call_site, true);
	STORE(direct->events, direct->events + 1);
}

struct outside {
	bool in_tracepoint;
	int cancel_state;
};

/* A tracepoint may reach write(), where a pending cancel would act and hang the session. */
static struct outside begin_tracepoint(struct direct *direct)
{
	struct outside outside = { .in_tracepoint = LOAD(direct->in_tracepoint) };

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &outside.cancel_state);
	STORE(direct->in_tracepoint, true);
	return outside;
}

static void end_tracepoint(struct direct *direct, struct outside outside)
{
	STORE(direct->in_tracepoint, outside.in_tracepoint);
	pthread_setcancelstate(outside.cancel_state, NULL);
}

static void emit(struct direct *direct, enum op_kind kind, uintptr_t function, uintptr_t call_site,
		 bool may_mend)
{
	struct outside outside = begin_tracepoint(direct);

	call_probes(direct, kind, function, call_site, may_mend);
	end_tracepoint(direct, outside);
}

void direct_emit_values(struct direct *direct, enum op_kind kind, uintptr_t function,
			struct captured_list values)
{
	const struct values_fields fields = {
		.time = clock_ns(),
		.pid = direct->facts->pid,
		.tid = direct->facts->tid,
		.function = function,
		.is_result = kind != OP_ENTER,
		.words = { (const uint64_t *) values.at, (values.size + 7) / 8 },
	};
	struct outside outside = begin_tracepoint(direct);

	lttng_ust_tp_rcu_read_lock();
	for_each_probe (probe, VALUES)
		if (running_serial(probe))
			((values_probe *) probe->func)(probe->data, &fields);
	lttng_ust_tp_rcu_read_unlock();
	end_tracepoint(direct, outside);
}

void direct_emit(struct direct *direct, enum op_kind kind, uintptr_t function, uintptr_t call_site)
{
	emit(direct, kind, function, call_site, true);
}

void direct_await(const struct direct *direct, uint64_t deadline_ns)
{
	while (LOAD(direct->in_tracepoint) && clock_ns() < deadline_ns)
		sleep_ns(NS_PER_MS / 10);
}

static bool has_live_view(const struct direct *direct)
{
	for (size_t i = 0; i < VIEWS_MAX; i++)
		if (direct->views[i].state == VIEW_LIVE)
			return true;
	return false;
}

bool direct_emit_nested(struct direct *direct, const struct op *op)
{
	/* Whole calls fit before or after the interrupted event; anything else needs the stack.
	 * Nothing may come between a call and its values. */
	if ((op->kind != OP_ENTER && op->kind != OP_EXIT) || op->way_in != WAY_HOOK ||
	    config.has_only || config.has_args || config.max_depth_text || !has_live_view(direct))
		direct->defers = true;
	if (direct->defers)
		return false;
	emit(direct, op->kind, op->function, op->call_site, false);
	return true;
}

void direct_hide(struct direct *direct)
{
	lttng_ust_tp_rcu_read_lock();
	freeze_stopped(direct);
	for (struct view *view = direct->views; view < direct->views + VIEWS_MAX; view++) {
		if (view->state != VIEW_LIVE)
			continue;
		announce(direct, view, RESTACK_HIDDEN, visible_depth(direct->shadow));
		for (uint32_t i = visible_depth(direct->shadow); i > 0; i--)
			make_up(EXIT, view, frame_function(&direct->shadow->stack->frames[i]));
		view->state = VIEW_HIDDEN;
	}
	lttng_ust_tp_rcu_read_unlock();
}

void direct_show(struct direct *direct, enum restack_reason reason)
{
	lttng_ust_tp_rcu_read_lock();
	for (struct view *view = direct->views; view < direct->views + VIEWS_MAX; view++)
		if (view->state == VIEW_HIDDEN)
			catch_up(direct, view, reason);
	lttng_ust_tp_rcu_read_unlock();
}

void direct_review(struct direct *direct)
{
	/* Trace Compass keeps one row for each name, and LTTng caches the name for each thread. */
	if (EXCHANGE(direct->renamed, false)) {
		direct_hide(direct);
		lttng_ust_context_procname_reset();
		direct_show(direct, RESTACK_RENAMED);
	} else if (direct->views[0].session) {
		lttng_ust_tp_rcu_read_lock();
		freeze_stopped(direct);
		lttng_ust_tp_rcu_read_unlock();
	}
}

void direct_displace(struct direct *direct)
{
	for (struct view *view = direct->views; view < direct->views + VIEWS_MAX; view++) {
		if (view->state == VIEW_LIVE) {
			freeze(direct, view);
			view->state = VIEW_HIDDEN;
		}
	}
}

void direct_forget(struct direct *direct)
{
	for (struct view *view = direct->views; view < direct->views + VIEWS_MAX; view++) {
		thaw(view);
		*view = (struct view){ 0 };
	}
}
