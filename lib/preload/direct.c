/* SPDX-License-Identifier: MIT */
/*
 * Direct events. We call the tracepoints' probes ourselves, since made-up events must reach only
 * the session that lacks them. They are the stock provider's where that library is loaded too.
 */
#include "lib/preload/direct.h"

#include "lib/preload/clock.h"
#include "lib/preload/pool.h"
#include "lib/preload/process.h"
#include "lib/preload/sessions.h"
#include "lib/preload/shield.h"
#include "lib/preload/stack.h"
#include "lib/preload/turnstile.h"
#include "tp/cyg-profile.h"
#include "tp/threadline.h"

#define ENTRY (&lttng_ust_tracepoint_lttng_ust_cyg_profile___func_entry)
#define EXIT (&lttng_ust_tracepoint_lttng_ust_cyg_profile___func_exit)
#define RESTACK (&lttng_ust_tracepoint_threadline___restack)

#define for_each_probe(probe, tracepoint)                                              \
	for (const struct lttng_ust_tracepoint_probe *(probe) = probes_of(tracepoint); \
	     (probe)->func; (probe)++)

typedef void call_probe(void *event, uintptr_t function, uintptr_t call_site);
typedef void restack_probe(void *event, const struct thread_facts *facts,
			   const struct stack_facts *state, uint32_t reason, uint32_t exits);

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

static struct view *find_view(struct thread *thread, uint32_t serial)
{
	for (size_t i = 0; i < VIEWS_MAX; i++)
		if (thread->views[i].session == serial)
			return &thread->views[i];
	return NULL;
}

static void make_up(const struct lttng_ust_tracepoint *tracepoint, const struct view *view,
		    uintptr_t function)
{
	struct turnstile *turn = process_begin_event();

	for_each_probe (probe, tracepoint)
		if (running_serial(probe) == view->session)
			((call_probe *) probe->func)(probe->data, function, 0);
	process_end_event(turn);
}

static void announce(const struct thread *thread, const struct view *view,
		     enum restack_reason reason, uint32_t exits)
{
	struct stack_facts state = thread_stack_facts(thread);

	if (reason == RESTACK_HIDDEN)
		state.depth = 0;

	struct turnstile *turn = process_begin_event();

	for_each_probe (probe, RESTACK)
		if (running_serial(probe) == view->session)
			((restack_probe *) probe->func)(probe->data, thread_facts(thread), &state,
							reason, exits);
	process_end_event(turn);
}

static void thaw(struct view *view)
{
	pool_free(view->frozen, view->frozen_depth * sizeof(*view->frozen));
	view->frozen = NULL;
	view->frozen_depth = 0;
}

static void freeze(const struct thread *thread, struct view *view)
{
	uint32_t depth = visible_depth(thread);
	bool was_live = view->state == VIEW_LIVE;

	view->state = VIEW_FROZEN;
	if (!was_live)
		return;
	view->frozen = depth ? pool_alloc(depth * sizeof(*view->frozen)) : NULL;
	view->frozen_depth = view->frozen ? depth : 0;
	for (uint32_t i = 0; i < view->frozen_depth; i++)
		view->frozen[i] = frame_function(&thread->stack->frames[i + 1]);
}

/* Closes what the session saw last, and opens what is open now. */
static void catch_up(const struct thread *thread, struct view *view, enum restack_reason reason)
{
	announce(thread, view, reason, view->frozen_depth);
	for (uint32_t i = view->frozen_depth; i > 0; i--)
		make_up(EXIT, view, view->frozen[i - 1]);
	thaw(view);
	for (uint32_t i = 1, depth = visible_depth(thread); i <= depth; i++)
		make_up(ENTRY, view, frame_function(&thread->stack->frames[i]));
	view->state = VIEW_LIVE;
}

static void freeze_stopped(struct thread *thread)
{
	for (struct view *view = thread->views; view < thread->views + VIEWS_MAX; view++)
		if (view->session && view->state != VIEW_FROZEN && !session_runs(view->session))
			freeze(thread, view);
}

/* An unused view, else that of the oldest stopped session, which is most likely destroyed. */
static struct view *spare_view(struct thread *thread)
{
	struct view *spare = NULL;

	for (struct view *view = thread->views; view < thread->views + VIEWS_MAX; view++)
		if ((!view->session || view->state == VIEW_FROZEN) &&
		    (!spare || view->session < spare->session))
			spare = view;
	return spare;
}

struct mismatch {
	struct thread *thread;
	uint32_t serial;
};

static void mend_views(void *data)
{
	struct thread *thread = ((struct mismatch *) data)->thread;
	uint32_t serial = ((struct mismatch *) data)->serial;

	freeze_stopped(thread);
	if (!serial)
		return;

	struct view *view = find_view(thread, serial);

	if (view) {
		catch_up(thread, view,
			 view->state == VIEW_FROZEN ? RESTACK_RESUMED : RESTACK_SHOWN);
	} else if ((view = spare_view(thread))) {
		thaw(view);
		view->session = serial;
		catch_up(thread, view, RESTACK_FIRST);
	}
}

/* Whether the probe's session has seen the thread's stack as it is, and still runs. */
static ALWAYS_INLINE bool in_step(struct thread *thread,
				  const struct lttng_ust_tracepoint_probe *probe, bool may_mend)
{
	struct lttng_ust_session *session = probe_session(probe);

	if (unlikely(!session))
		return true;

	uint32_t serial = LOAD(*session_serial(session));
	struct view *view = serial ? find_view(thread, serial) : NULL;
	bool live = view && view->state == VIEW_LIVE;
	/* Read last: the probe reads it again at once, and a stop in between would unbalance. */
	bool runs = serial && LOAD(session->active);

	if (likely(live == runs) || !may_mend)
		return live && runs;
	shielded(mend_views, &(struct mismatch){ thread, runs ? serial : 0 });
	return runs && LOAD(session->active);
}

static ALWAYS_INLINE void call_probes(struct thread *thread, enum op_kind kind, uintptr_t function,
				      uintptr_t call_site, bool may_mend)
{
	struct turnstile *turn = turnstile_enter();

	lttng_ust_tp_rcu_read_lock();
	for_each_probe (probe, kind == OP_ENTER ? ENTRY : EXIT)
		if (in_step(thread, probe, may_mend))
			((call_probe *) probe->func)(probe->data, function, call_site);
	lttng_ust_tp_rcu_read_unlock();
	turnstile_leave(turn);
}

void direct_emit_plainly(struct thread *thread, enum op_kind kind, uintptr_t function,
			 uintptr_t call_site)
{
	call_probes(thread, kind, function, call_site, true);
	STORE(thread->direct_events, thread->direct_events + 1);
}

static void emit(struct thread *thread, enum op_kind kind, uintptr_t function, uintptr_t call_site,
		 bool may_mend)
{
	bool was_inside = LOAD(thread->slot->in_tracepoint);
	int cancel_state;

	/* A tracepoint may reach write(), where a pending cancel would act and hang the session. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	STORE(thread->slot->in_tracepoint, true);
	call_probes(thread, kind, function, call_site, may_mend);
	STORE(thread->slot->in_tracepoint, was_inside);
	pthread_setcancelstate(cancel_state, NULL);
}

void direct_emit(struct thread *thread, enum op_kind kind, uintptr_t function, uintptr_t call_site)
{
	emit(thread, kind, function, call_site, true);
}

void direct_await(const struct thread *thread, uint64_t deadline_ns)
{
	while (LOAD(thread->slot->in_tracepoint) && clock_ns() < deadline_ns)
		sleep_ns(NS_PER_MS / 10);
}

static bool has_live_view(const struct thread *thread)
{
	for (size_t i = 0; i < VIEWS_MAX; i++)
		if (thread->views[i].state == VIEW_LIVE)
			return true;
	return false;
}

bool direct_emit_nested(struct thread *thread, const struct op *op)
{
	/* Whole calls fit before or after the interrupted event; anything else needs the stack. */
	if ((op->kind != OP_ENTER && op->kind != OP_EXIT) || config.has_only ||
	    config.max_depth_text || !has_live_view(thread))
		thread->defers_direct = true;
	if (thread->defers_direct)
		return false;
	emit(thread, op->kind, op->function, op->call_site, false);
	return true;
}

void direct_hide(struct thread *thread)
{
	lttng_ust_tp_rcu_read_lock();
	freeze_stopped(thread);
	for (struct view *view = thread->views; view < thread->views + VIEWS_MAX; view++) {
		if (view->state != VIEW_LIVE)
			continue;
		announce(thread, view, RESTACK_HIDDEN, visible_depth(thread));
		for (uint32_t i = visible_depth(thread); i > 0; i--)
			make_up(EXIT, view, frame_function(&thread->stack->frames[i]));
		view->state = VIEW_HIDDEN;
	}
	lttng_ust_tp_rcu_read_unlock();
}

void direct_show(struct thread *thread, enum restack_reason reason)
{
	lttng_ust_tp_rcu_read_lock();
	for (struct view *view = thread->views; view < thread->views + VIEWS_MAX; view++)
		if (view->state == VIEW_HIDDEN)
			catch_up(thread, view, reason);
	lttng_ust_tp_rcu_read_unlock();
}

void direct_review(struct thread *thread)
{
	/* Trace Compass keeps one row for each name, and LTTng caches the name for each thread. */
	if (EXCHANGE(thread->renamed, false)) {
		direct_hide(thread);
		lttng_ust_context_procname_reset();
		direct_show(thread, RESTACK_RENAMED);
	} else if (thread->views[0].session) {
		lttng_ust_tp_rcu_read_lock();
		freeze_stopped(thread);
		lttng_ust_tp_rcu_read_unlock();
	}
}

void direct_displace(struct thread *thread)
{
	for (struct view *view = thread->views; view < thread->views + VIEWS_MAX; view++) {
		if (view->state == VIEW_LIVE) {
			freeze(thread, view);
			view->state = VIEW_HIDDEN;
		}
	}
}

void direct_forget(struct thread *thread)
{
	for (struct view *view = thread->views; view < thread->views + VIEWS_MAX; view++) {
		thaw(view);
		*view = (struct view){ 0 };
	}
}
