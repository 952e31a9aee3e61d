/* SPDX-License-Identifier: MIT */
/* Looks through the slots, and turns what is there into the events that the library would send. */
#include "cli/collector/sweep.h"

#include "cli/collector/facts.h"
#include "cli/collector/identity.h"
#include "cli/collector/outlet.h"
#include "cli/collector/slot.h"
#include "cli/collector/tallies.h"
#include "cli/os/deadline.h"
#include "cli/os/process.h"
#include "cli/util/nanoseconds.h"
#include "lib/format/counter.h"
#include "lib/format/facts.h"
#include "lib/format/waits.h"

#include <fcntl.h>
#include <unistd.h>

/* A thread that makes any call after its batch's life sends the batch itself. */
#define IDLE_NS (SPOOL_BATCH_LIFE_MS * NS_PER_MS * 3 / 2)
/* A busy thread begins a new batch every 100 us or so, and copying one takes a tenth of that. */
#define COPY_ATTEMPTS 16
#define TITLE_MAX 256

struct find {
	struct member *member;
	struct spool_slot *slot;
	struct slot_view view;
	uint32_t length;       /* of the records to take; or 0 */
	uint32_t wait_changes; /* of the wait to take; or 0 */
	bool is_gone;
};

static struct batch_copy copy;

static uint64_t read_clock(void)
{
	return (uint64_t) monotonic_ns();
}

/* The counter and the clock are those of the traced process, so we can end its batch for it. */
static bool copy_batch(const struct member *member, const struct spool_slot *slot,
		       const struct slot_view *view)
{
	struct batch_anchor now = counter_anchor(read_clock);

	if (SHARED_LOAD(member->queue.header->counts_ns))
		now.ticks = now.ns;
	return slot_copy_batch(slot, view, now, &copy);
}

static struct task *task_in(const struct member *member, const struct slot_view *view)
{
	struct task *task = g_hash_table_lookup(member->tasks, GINT_TO_POINTER(view->tid));

	return task && task->start_time == view->start_time ? task : NULL;
}

/* How many bytes of the batch's records have been emitted, or are in the queue. */
static uint32_t length_sent(const struct task *task, const struct slot_view *view)
{
	uint64_t first = spool_taken(view->batch.sequence, 0);

	return MAX(view->sent, task->emitted > first ? MIN(task->emitted - first, UINT16_MAX) : 0);
}

static uint32_t length_to_take(const struct sweep *sweep, const struct find *find,
			       const struct task *task)
{
	const struct slot_view *view = &find->view;
	bool is_final = sweep->kind == SWEEP_LAST || find->is_gone;

	if (!view->open || !slot_has_records_after(find->slot, length_sent(task, view)) ||
	    (sweep->kind == SWEEP_IDLE && !is_final &&
	     view->batch.begin.ns + IDLE_NS > sweep->begin_ns) ||
	    !copy_batch(find->member, find->slot, view))
		return 0;
	return SHARED_LOAD(find->member->queue.header->takes_back) && !is_final ? copy.settled
										: copy.length;
}

static uint32_t wait_to_take(const struct sweep *sweep, const struct find *find,
			     const struct task *task)
{
	struct wait_copy wait;

	/* A process that exits or execs reports its waits itself. */
	if (find->member->exiting || find->member->execing ||
	    task->wait_changes == SHARED_LOAD(find->slot->wait.changes) ||
	    !slot_copy_wait(find->slot, &wait))
		return 0;
	return sweep->kind == SWEEP_LAST || wait.fields.start_time + LONG_WAIT_NS <= sweep->begin_ns
		       ? wait.changes
		       : 0;
}

void sweep_init(struct sweep *sweep, enum sweep_kind kind)
{
	*sweep = (struct sweep){ kind, read_clock(),
				 g_array_new(FALSE, FALSE, sizeof(struct find)) };
}

/* The library says nothing when a vfork child has left, but gives up its slot. */
static void drop_departed_guests(const struct sweep *sweep, struct member *member)
{
	g_autoptr(GList) tasks =
		member->guest_count ? g_hash_table_get_values(member->tasks) : NULL;

	for (const GList *link = tasks; link; link = link->next) {
		struct task *task = link->data;

		if (task->own_pid != member->own_pid &&
		    task->seen_ns + NS_PER_S < sweep->begin_ns &&
		    queue_refresh(&member->queue) == QUEUE_EMPTY)
			member_drop_task(member, task);
	}
}

void sweep_look(struct sweep *sweep, struct member *member)
{
	struct find find = { .member = member };

	for (uint32_t i = 0; (find.slot = member_slot(member, i)); i++) {
		struct task *task =
			slot_view(find.slot, &find.view) ? task_in(member, &find.view) : NULL;

		if (!task)
			continue;
		task->seen_ns = sweep->begin_ns;
		find.is_gone = find.view.end_time &&
			       (sweep->kind == SWEEP_LAST || thread_is_gone(task->pid, task->tid));
		/* Its destructors may have made calls between the first look and its end. */
		if (find.is_gone &&
		    (!slot_view(find.slot, &find.view) || task_in(member, &find.view) != task))
			continue;
		find.length = length_to_take(sweep, &find, task);
		find.wait_changes = wait_to_take(sweep, &find, task);
		if (find.length || find.wait_changes || find.is_gone ||
		    (sweep->kind == SWEEP_LAST && find.view.deferred_calls))
			g_array_append_val(sweep->finds, find);
	}
	/* After the slots, for the sake of the threads that were found gone. */
	tallies_look(member);
	drop_departed_guests(sweep, member);
}

/* False if the slot has changed, and so the library is sending the batch. */
static bool take_batch(const struct find *find, struct task *task, uint64_t now_ns)
{
	uint64_t taken = spool_taken(find->view.batch.sequence, find->length);

	if (taken <= task->emitted)
		return true;
	if (!copy_batch(find->member, find->slot, &find->view) || copy.length < find->length)
		return false;
	outlet_emit(EVENT_calls,
		    &(struct calls_fields){ .time = now_ns,
					    .pid = task->pid,
					    .tid = task->tid,
					    .words = batch_copy_words(&copy, find->length),
					    .earlier_calls = find->view.earlier_calls });
	task->emitted = taken;
	SHARED_STORE(find->slot->taken, spool_taken(find->view.changes, find->length));
	return true;
}

/* HOLDERS is room for the fields to point to. */
static bool read_wait(const struct member *member, const struct spool_slot *slot,
		      const struct task *task, struct wait_copy *wait, int32_t *holders)
{
	if (!slot_copy_wait(slot, wait))
		return false;
	member_translate_wait(member, &wait->fields, holders);
	wait->fields.pid = task->pid;
	wait->fields.tid = task->tid;
	return true;
}

static void take_wait(const struct find *find, struct task *task, uint64_t now_ns)
{
	int32_t holders[WAIT_HOLDERS_MAX];
	struct wait_copy wait;

	if (!read_wait(find->member, find->slot, task, &wait, holders) ||
	    wait.changes != find->wait_changes)
		return;
	task->wait_changes = wait.changes;
	wait.fields.time = now_ns;
	outlet_emit(EVENT_wait_pending, &wait.fields);
}

static void take_end(const struct find *find, struct task *task, uint64_t now_ns)
{
	const struct slot_view *view = &find->view;
	struct thread_end_fields fields = { .time = now_ns, .end_time = view->end_time };

	/* If the library has let the slot go meanwhile, its own event is on the way. */
	if (view->open && !copy_batch(find->member, find->slot, view))
		return;
	if (view->open) {
		fields.next_batch = view->batch.sequence + 1;
		fields.calls = view->earlier_calls + copy.calls;
	}
	/* The counts of a thread that has long been idle may have been overwritten. */
	if (find->member->flight)
		task->tallied = 0;
	tallies_take_slot(find->member, find->slot, now_ns);
	member_end_task(find->member, task, fields);
}

void sweep_take(struct sweep *sweep, uint64_t now_ns)
{
	for (guint i = 0; i < sweep->finds->len; i++) {
		const struct find *find = &g_array_index(sweep->finds, struct find, i);
		struct member *member = find->member;
		struct task *task =
			member->refused || member->finished ? NULL : task_in(member, &find->view);

		if (!task || (find->length && !take_batch(find, task, now_ns)))
			continue;
		if (find->wait_changes)
			take_wait(find, task, now_ns);
		if (sweep->kind == SWEEP_LAST)
			member_report_loss(member, find->view.deferred_calls, 0, "");
		if (find->is_gone)
			take_end(find, task, now_ns);
	}
	g_clear_pointer(&sweep->finds, g_array_unref);
}

/* Servers write over their arguments to say what each process does. */
static void take_title(struct member *member, uint64_t now_ns)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", member->pid);
	char title[TITLE_MAX];
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? 0 : read(fd, title, sizeof(title) - 1);
	union event_fields fields;

	if (fd >= 0)
		close(fd);
	title[MAX(length, 0)] = '\0';
	if (member->title)
		fact_read(member->title, &fields);
	if (!*g_strchomp(title) ||
	    (member->title && strcmp(fields.process_command.text, title) == 0))
		return;
	fields.process_command = (struct process_command_fields){
		.time = now_ns, .pid = member->pid, .flags = COMMAND_TITLE, .text = title
	};
	outlet_emit(EVENT_process_command, &fields);
	g_free(member->title);
	member->title = fact_create(EVENT_process_command, &fields);
}

void sweep_names(struct member *member, uint64_t now_ns, struct window *window)
{
	GHashTableIter tasks;
	void *item;

	g_hash_table_iter_init(&tasks, member->tasks);
	while (!member->refused && !member->execing && window->count > 0 &&
	       g_hash_table_iter_next(&tasks, NULL, &item)) {
		struct task *task = item;
		struct process_status status = { 0 };
		bool was_renamed = task->renamed;

		if (window->skip > 0) {
			window->skip--;
			continue;
		}
		window->count--;
		if (task->own_tid == member->own_pid)
			take_title(member, now_ns);
		task->renamed = task->own_pid == member->own_pid &&
				thread_status_read(task->pid, task->tid, &status) &&
				strcmp(status.name, task->name) != 0;
		/* Only at the second sight, by when the library has told of a renaming that it saw.
		 */
		if (!task->renamed || !was_renamed)
			continue;
		memcpy(task->name, status.name, sizeof(task->name));
		outlet_emit(EVENT_thread_name, &(struct thread_name_fields){
						       now_ns, task->pid, task->tid, task->name });
	}
}

static void describe_stack(const struct task *task, const struct slot_view *view, uint64_t now_ns,
			   GPtrArray *facts)
{
	g_autoptr(GArray) frames =
		g_array_sized_new(FALSE, TRUE, sizeof(uint64_t), FACTS_FRAMES_MAX);
	/* A reader that has the thread's latest batch keeps the stack that it has built from that.
	 */
	struct stack_fields fields = {
		.time = now_ns,
		.pid = task->pid,
		.tid = task->tid,
		.next_batch = task->emitted ? spool_taken_sequence(task->emitted) + 1 : 0
	};

	if (view->open)
		fields.stack = batch_copy_stack(&copy, frames);
	fields.depth = frames->len;
	do {
		fields.frames =
			(struct words){ &g_array_index(frames, uint64_t, fields.first),
					MIN(fields.depth - fields.first, FACTS_FRAMES_MAX) };
		g_ptr_array_add(facts, fact_create(EVENT_stack, &fields));
		fields.first += fields.frames.count;
	} while (fields.first < fields.depth);
}

static const struct task *copy_steadily(const struct member *member, const struct spool_slot *slot,
					struct slot_view *view)
{
	for (int attempt = 0; attempt < COPY_ATTEMPTS; attempt++)
		if (slot_view(slot, view) && (!view->open || copy_batch(member, slot, view)))
			return task_in(member, view);
	return NULL;
}

void sweep_describe(const struct member *member, uint64_t now_ns, GPtrArray *facts)
{
	const struct spool_slot *slot;

	for (uint32_t i = 0; (slot = member_slot(member, i)); i++) {
		int32_t holders[WAIT_HOLDERS_MAX];
		struct slot_view view;
		struct wait_copy wait;
		const struct task *task = copy_steadily(member, slot, &view);

		if (!task || task->own_pid != member->own_pid)
			continue;
		describe_stack(task, &view, now_ns, facts);
		if (read_wait(member, slot, task, &wait, holders)) {
			wait.fields.time = now_ns;
			g_ptr_array_add(facts, fact_create(EVENT_wait_pending, &wait.fields));
		}
	}
	tallies_describe(member, now_ns, facts);
}
