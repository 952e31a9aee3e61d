/* SPDX-License-Identifier: MIT */
/*
 * A message has its time before it is queued. So if one event caused another, in whatever process,
 * a round that takes every message up to some time, in order of time, has the cause first.
 */
#include "cli/collector/intake.h"

#include "cli/collector/facts.h"
#include "cli/collector/identity.h"
#include "cli/collector/names.h"
#include "cli/collector/outlet.h"
#include "cli/collector/tallies.h"
#include "cli/os/deadline.h"
#include "cli/os/process.h"
#include "cli/util/heap.h"

#include <sys/mman.h>
#include <sys/wait.h>

/* A snapshot can still name the functions of this many processes that have ended. */
#define DEPARTED_KEPT 64
/* Each costs a file of /proc, once a second. */
#define NAMES_PER_SWEEP 256

#define DAMAGED "its spool was overwritten"
#define STALLED "the collector did not answer in time"
#define NO_ROOM \
	"a process or a thread got no place in the spool, under 'ulimit -f', 'ulimit -v' or valgrind"

void intake_init(struct intake *intake, struct arena *arena, bool flight)
{
	*intake = (struct intake){ .arena = arena,
				   .flight = flight,
				   .owners = g_ptr_array_new(),
				   .members = g_ptr_array_new(),
				   .by_pid = g_hash_table_new(NULL, NULL) };
	carried_init(&intake->carried);
}

static struct member *member_with(const struct intake *intake, int32_t pid)
{
	return g_hash_table_lookup(intake->by_pid, GINT_TO_POINTER(pid));
}

static void refuse(struct intake *intake, struct member *member)
{
	member->refused = true;
	SHARED_STORE(intake->arena->control->claims[member->index].state, CLAIM_REFUSED);
	arena_wake(&member->queue.header->tail);
	outlet_take_time(intake->drained_ns);
	member_report_loss(member, 0, 1, DAMAGED);
}

static struct member *admit(struct intake *intake, uint32_t index, struct spool_claim claim,
			    uint8_t *memory)
{
	struct process_status status;

	if (claim.pid <= 0)
		claim.pid = identity_find_process(index, claim.own_pid);
	/* It was killed before it could be found. No process has such a number. */
	if (claim.pid <= 0)
		claim.pid = INT32_MAX - (int32_t) index;
	if (claim.foreign && claim.parent_pid <= 0)
		claim.parent_pid = process_status_read(claim.pid, &status) ? status.parent : 0;
	SHARED_STORE(intake->arena->control->claims[index].pid, claim.pid);

	struct member *member = member_create(index, memory, &claim, intake->flight);

	g_ptr_array_add(intake->members, member);
	return member;
}

static struct member *extend(const struct intake *intake, uint32_t index, struct spool_claim claim,
			     uint8_t *memory)
{
	struct member *member =
		claim.first < intake->owners->len ? intake->owners->pdata[claim.first] : NULL;

	if (!member || member->index != claim.first || claim.ordinal >= SPOOL_EXTENTS_MAX)
		return NULL;
	if (claim.ordinal >= member->extents->len)
		g_array_set_size(member->extents, claim.ordinal + 1);

	struct mapped_extent *extent =
		&g_array_index(member->extents, struct mapped_extent, claim.ordinal);

	if (extent->memory)
		return NULL;
	*extent = (struct mapped_extent){ index, memory };
	return member;
}

/* FIRST picks the claims of new processes, or else those of more slots. */
static void find_claims(struct intake *intake, bool first)
{
	struct spool_control *control = intake->arena->control;
	uint32_t used = SHARED_LOAD(control->extents_used);

	used = MIN(used, intake->arena->extent_count);
	if (used > intake->owners->len)
		g_ptr_array_set_size(intake->owners, (int) used);
	for (uint32_t index = 1; index < used; index++) {
		if (intake->owners->pdata[index] ||
		    SHARED_LOAD(control->claims[index].state) != CLAIM_READY)
			continue;

		struct spool_claim claim = control->claims[index];

		if ((claim.first == index) != first)
			continue;

		uint8_t *memory = arena_map(intake->arena, index);

		/* Its process would otherwise wait for ever for us to empty its queue. */
		if (!memory) {
			SHARED_STORE(control->claims[index].state, CLAIM_REFUSED);
			__atomic_fetch_add(&control->failed_claims, 1, __ATOMIC_RELAXED);
			continue;
		}
		intake->owners->pdata[index] = first ? admit(intake, index, claim, memory)
						     : extend(intake, index, claim, memory);
		if (!intake->owners->pdata[index])
			munmap(memory, SPOOL_EXTENT_SIZE);
	}
}

static void report_counts(struct member *member)
{
	struct spool_header *header = member->queue.header;

	if (member->refused)
		return;
	member_report_loss(member, SHARED_TAKE(header->dropped_calls), 0, "");
	member_report_loss(member, 0, SHARED_TAKE(header->dropped_events), STALLED);
}

/* A flight recording has them among its facts, and its rings are for the calls. */
static void take_symbols(struct intake *intake, const struct member *member,
			 struct symbols_fields *fields)
{
	fields->pid = member->pid;
	if (carried_add(&intake->carried, fields) && !intake->flight)
		outlet_emit(EVENT_symbols, fields);
}

/* False at the end of the queue, or if it is damaged. */
static bool pass_on_next(struct intake *intake, struct member *member, uint64_t latest_ns)
{
	union event_fields fields;
	enum event_id id;
	bool sound = queue_take(&member->queue, &id, &fields);

	if (sound) {
		fields.time = MIN(fields.time, latest_ns);
		if (id == EVENT_module_load && intake->names)
			names_send(intake->names, member->pid, &fields.module);
		if (id == EVENT_symbols)
			take_symbols(intake, member, &fields.symbols);
		else
			sound = member_pass_on(member, member_with(intake, member->parent_pid), id,
					       &fields);
	}
	if (sound && id == EVENT_process_start && !intake->has_hinted) {
		outlet_emit(EVENT_hint,
			    &(struct hint_fields){ .time = fields.time, .text = EVENTS_HINT });
		intake->has_hinted = true;
	}

	enum queue_state state = sound ? queue_peek(&member->queue) : QUEUE_DAMAGED;

	if (state == QUEUE_DAMAGED)
		refuse(intake, member);
	return state == QUEUE_READY;
}

static bool has_messages(struct intake *intake, struct member *member)
{
	enum queue_state state =
		member->refused || member->finished ? QUEUE_EMPTY : queue_refresh(&member->queue);

	if (state == QUEUE_DAMAGED)
		refuse(intake, member);
	return state == QUEUE_READY;
}

/* The image is gone, since before NOW_NS: emits the rest of it. remove_finished() frees it. */
static void finish(struct intake *intake, struct member *member, uint64_t now_ns)
{
	struct sweep sweep;

	for (bool more = has_messages(intake, member); more;)
		more = pass_on_next(intake, member, now_ns);
	/* It claims a further extent before it counts the first slot there. */

	uint32_t ordinal;

	spool_slot_place(SHARED_LOAD(member->queue.header->slots_used), member->light, &ordinal);
	if (ordinal > 0)
		find_claims(intake, false);
	sweep_init(&sweep, SWEEP_LAST);
	sweep_look(&sweep, member);
	sweep_take(&sweep, now_ns);
	tallies_take(member, now_ns);
	report_counts(member);
	if (intake->flight)
		sweep_describe(member, outlet_take_time(now_ns), member->facts);
	member_report_fault(member, now_ns);
	if (member->exiting) {
		member->exit.time = now_ns;
		member->exit.end_time = MIN(member->exit.end_time, now_ns);
		outlet_emit(EVENT_process_exit, &member->exit);
		g_ptr_array_add(member->facts, fact_create(EVENT_process_exit, &member->exit));
	} else {
		member->exit.end_time = now_ns;
	}
	member->finished = true;
	if (member_with(intake, member->pid) == member)
		g_hash_table_remove(intake->by_pid, GINT_TO_POINTER(member->pid));
}

static void release_extents(struct intake *intake, struct member *member)
{
	for (guint i = 0; i < member->extents->len; i++) {
		const struct mapped_extent *extent =
			&g_array_index(member->extents, struct mapped_extent, i);

		if (!extent->memory)
			continue;
		intake->owners->pdata[extent->index] = NULL;
		arena_release(intake->arena, extent->index, extent->memory);
	}
	g_array_set_size(member->extents, 0);
}

static int compare_ends(const void *a, const void *b, G_GNUC_UNUSED void *unused)
{
	uint64_t first = ((const struct member *) a)->exit.end_time;
	uint64_t second = ((const struct member *) b)->exit.end_time;

	return (first > second) - (first < second);
}

static void remove_finished(struct intake *intake)
{
	guint kept = 0;

	for (guint i = 0; i < intake->members->len; i++) {
		struct member *member = intake->members->pdata[i];

		if (!member->finished) {
			intake->members->pdata[kept++] = member;
			continue;
		}
		release_extents(intake, member);
		g_queue_insert_sorted(&intake->departed, member, compare_ends, NULL);
		if (intake->departed.length > (intake->flight ? DEPARTED_KEPT : 0))
			member_destroy(g_queue_pop_head(&intake->departed));
	}
	g_ptr_array_set_size(intake->members, (int) kept);
}

/* At its first message. An image that has its pid is gone: by exec, or the pid was reused. */
static void take_over_pid(struct intake *intake, struct member *member, uint64_t now_ns)
{
	struct member *before = member_with(intake, member->pid);

	if (before)
		finish(intake, before, now_ns);
	g_hash_table_insert(intake->by_pid, GINT_TO_POINTER(member->pid), member);
	member->has_spoken = true;
}

/* A time that had not come when the message was SEEN, as under a faked clock, is taken for BEGIN.
 */
static int64_t time_of_next(const struct member *member, uint64_t begin_ns, uint64_t seen_ns)
{
	uint64_t time = member->queue.next.time;

	return (int64_t) (time > seen_ns ? begin_ns : time);
}

void intake_drain(struct intake *intake)
{
	uint64_t begin_ns = (uint64_t) monotonic_ns();
	g_autoptr(GPtrArray) ready = g_ptr_array_new();
	struct heap heap = { 0 };

	find_claims(intake, true);
	for (guint i = 0; i < intake->members->len; i++)
		if (has_messages(intake, intake->members->pdata[i]))
			g_ptr_array_add(ready, intake->members->pdata[i]);

	uint64_t seen_ns = (uint64_t) monotonic_ns();

	for (guint i = 0; i < ready->len; i++)
		heap_push(&heap,
			  (struct heap_entry){ time_of_next(ready->pdata[i], begin_ns, seen_ns), i,
					       ready->pdata[i] });
	while (heap.count > 0 && heap.entries->time <= (int64_t) begin_ns) {
		struct member *member = heap.entries->item;

		if (!member->has_spoken)
			take_over_pid(intake, member, (uint64_t) heap.entries->time);
		if (!member->finished && pass_on_next(intake, member, begin_ns))
			heap_retime(&heap, time_of_next(member, begin_ns, seen_ns));
		else
			heap_pop(&heap);
	}
	heap_clear(&heap);
	for (guint i = 0; i < ready->len; i++)
		queue_wake(&((struct member *) ready->pdata[i])->queue);
	intake->drained_ns = begin_ns;
}

void intake_sweep(struct intake *intake, enum sweep_kind kind, bool thorough)
{
	g_autoptr(GPtrArray) gone = g_ptr_array_new();
	uint32_t failed_claims = SHARED_TAKE(intake->arena->control->failed_claims);
	uint32_t missed_callers = SHARED_TAKE(intake->arena->missed_callers);
	struct window names = { intake->names_polled, thorough ? NAMES_PER_SWEEP : 0 };
	struct sweep sweep;

	intake_drain(intake);
	find_claims(intake, false);
	sweep_init(&sweep, kind);
	for (guint i = 0; i < intake->members->len; i++) {
		struct member *member = intake->members->pdata[i];

		if (member->finished)
			continue;
		if ((thorough || member->exiting || member->execing) &&
		    process_is_gone(member->pid))
			g_ptr_array_add(gone, member);
		else
			sweep_look(&sweep, member);
	}
	intake_drain(intake);
	sweep_take(&sweep, intake->drained_ns);
	for (guint i = 0; i < gone->len; i++)
		if (!((struct member *) gone->pdata[i])->finished)
			finish(intake, gone->pdata[i], intake->drained_ns);
	/* For the batches that their threads have sent while we were taking them. */
	if (kind == SWEEP_ALL)
		intake_drain(intake);
	remove_finished(intake);
	for (guint i = 0; i < intake->members->len; i++) {
		report_counts(intake->members->pdata[i]);
		if (thorough || kind == SWEEP_ALL)
			tallies_take(intake->members->pdata[i], intake->drained_ns);
		sweep_names(intake->members->pdata[i], intake->drained_ns, &names);
	}
	if (thorough)
		intake->names_polled = names.count > 0 ? 0 : intake->names_polled + NAMES_PER_SWEEP;
	if (failed_claims)
		outlet_emit(EVENT_dropped, &(struct dropped_fields){ .time = intake->drained_ns,
								     .events = failed_claims,
								     .cause = NO_ROOM });
	if (missed_callers)
		outlet_emit(EVENT_dropped, &(struct dropped_fields){ .time = intake->drained_ns,
								     .events = missed_callers,
								     .cause = STALLED });
}

void intake_note_end(struct intake *intake, int32_t pid, int wait_status, uint64_t time_ns)
{
	int signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
	struct process_exit_fields end = { .pid = pid,
					   .status = signal ? -1 : WEXITSTATUS(wait_status),
					   .signal = signal,
					   .end_time = time_ns };

	intake_drain(intake);

	struct member *member = member_with(intake, pid);

	end.time = intake->drained_ns;
	if (member && process_is_gone(pid)) {
		if (signal || !member->exiting)
			member->exit = end;
		member->exiting = true;
		finish(intake, member, end.time);
	} else if (!member && signal) {
		outlet_emit(EVENT_process_exit, &end);
	}
}

GPtrArray *intake_describe(struct intake *intake, int32_t pid)
{
	GPtrArray *facts = g_ptr_array_new_with_free_func(g_free);
	uint64_t now_ns = outlet_take_time(intake->drained_ns);

	for (const GList *link = pid ? NULL : intake->departed.head; link; link = link->next)
		member_describe(link->data, facts);
	for (guint i = 0; i < intake->members->len; i++) {
		const struct member *member = intake->members->pdata[i];

		if (member->finished || (pid && member->pid != pid))
			continue;
		member_describe(member, facts);
		sweep_describe(member, now_ns, facts);
	}
	if (facts->len > 0)
		carried_describe(&intake->carried, facts);
	if (facts->len > 0 && !pid)
		g_ptr_array_add(facts, fact_create(EVENT_hint,
						   &(struct hint_fields){ .time = now_ns,
									  .text = EVENTS_HINT }));
	return facts;
}

void intake_deinit(struct intake *intake)
{
	for (guint i = 0; i < intake->members->len; i++)
		((struct member *) intake->members->pdata[i])->finished = true;
	remove_finished(intake);
	g_queue_clear_full(&intake->departed, (GDestroyNotify) member_destroy);
	g_ptr_array_unref(intake->owners);
	g_ptr_array_unref(intake->members);
	g_hash_table_unref(intake->by_pid);
	carried_deinit(&intake->carried);
}
