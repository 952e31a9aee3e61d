/* SPDX-License-Identifier: MIT */
/* Follows a process through its events. It can speak only of itself, its threads and its children.
 */
#include "cli/collector/member.h"

#include "cli/collector/facts.h"
#include "cli/collector/identity.h"
#include "cli/collector/outlet.h"
#include "lib/format/facts.h"
#include "lib/format/waits.h"

#include <signal.h>

/* As in the library: a chain in which each thread starts the next keeps at most twice this many. */
#define ANCESTORS_KEPT 1024
/* Far above what a library sends, so that a forged spool cannot fill our memory. */
#define TASKS_MAX (1 << 20)
#define MODULES_MAX (1 << 16)
#define FACTS_MAX 1024

static void task_free(void *data)
{
	struct task *task = data;

	g_free(task->start);
	g_free(task->end);
	g_free(task);
}

struct member *member_create(uint32_t index, uint8_t *memory, const struct spool_claim *claim,
			     bool flight)
{
	struct member *member = g_new(struct member, 1);

	*member = (struct member){
		.index = index,
		.own_pid = claim->own_pid,
		.pid = claim->pid,
		.parent_pid = claim->parent_pid,
		.foreign = claim->foreign,
		.flight = flight,
		.light = SHARED_LOAD(((struct spool_header *) memory)->is_light),
		.queue.header = (struct spool_header *) memory,
		.extents = g_array_new(FALSE, TRUE, sizeof(struct mapped_extent)),
		.tasks = g_hash_table_new(NULL, NULL),
		.ancestry = g_hash_table_new_full(NULL, NULL, task_free, NULL),
		.facts = g_ptr_array_new_with_free_func(g_free),
		.modules = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	};
	g_array_append_vals(member->extents, &(struct mapped_extent){ index, memory }, 1);
	return member;
}

void member_destroy(struct member *member)
{
	g_array_unref(member->extents);
	g_hash_table_unref(member->tasks);
	g_hash_table_unref(member->ancestry);
	g_ptr_array_unref(member->facts);
	g_hash_table_unref(member->modules);
	g_free(member->title);
	g_free(member);
}

struct spool_slot *member_slot(const struct member *member, uint32_t index)
{
	uint32_t ordinal;
	size_t offset = spool_slot_place(index, member->light, &ordinal);

	if (member->refused || ordinal >= member->extents->len ||
	    index >= SHARED_LOAD(member->queue.header->slots_used))
		return NULL;

	uint8_t *memory = g_array_index(member->extents, struct mapped_extent, ordinal).memory;

	return memory ? (struct spool_slot *) (memory + offset) : NULL;
}

static struct task *find_task(const struct member *member, int32_t own_tid)
{
	return g_hash_table_lookup(member->tasks, GINT_TO_POINTER(own_tid));
}

static void put_task(struct member *member, struct task *task)
{
	while (task && --task->references == 0) {
		struct task *creator = task->creator;

		g_hash_table_remove(member->ancestry, task);
		task = creator;
	}
}

void member_drop_task(struct member *member, struct task *task)
{
	member->guest_count -= task->own_pid != member->own_pid;
	g_hash_table_remove(member->tasks, GINT_TO_POINTER(task->own_tid));
	put_task(member, task);
}

static void set_creator(struct member *member, struct task *task, struct task *creator)
{
	creator->references++;
	task->creator = creator;
	task->generation = creator->generation + 1;
	if (task->generation % ANCESTORS_KEPT != 0)
		return;
	for (int i = 0; task && i < ANCESTORS_KEPT; i++)
		task = task->creator;
	if (task)
		put_task(member, g_steal_pointer(&task->creator));
}

/* What the collector calls a task that the process knows of; 0 if that cannot be found out. */
static int32_t translate(const struct member *member, int32_t own_id)
{
	if (!member->foreign || own_id == 0)
		return own_id;
	if (own_id == member->own_pid)
		return member->pid;

	const struct task *task = find_task(member, own_id);

	return task ? task->tid : identity_find_relative(member->pid, own_id);
}

/* The creator of a process's first thread is in its parent, which may be of another namespace. */
static void translate_creator(const struct member *member, const struct member *parent,
			      struct thread_fields *fields)
{
	if (fields->tid != member->own_pid) {
		fields->creator_pid = translate(member, fields->creator_pid);
		fields->creator_tid = translate(member, fields->creator_tid);
	} else if (member->foreign) {
		fields->creator_pid = member->parent_pid;
		fields->creator_tid =
			parent && fields->creator_start_time
				? translate(parent, fields->creator_tid)
				: identity_find_creator(member->parent_pid, member->pid);
	}
}

static bool start_task(struct member *member, const struct member *parent,
		       struct thread_fields *fields)
{
	struct task *known = find_task(member, fields->tid),
		    *creator = find_task(member, fields->creator_tid);

	/* A thread that starts during the first dump of its process is announced twice. */
	if (known && known->start_time == fields->start_time)
		return true;
	if (fields->tid == 0 || fields->created_at.count > FACTS_FRAMES_MAX ||
	    fields->callable.count > FACTS_CALLABLE_MAX ||
	    g_hash_table_size(member->ancestry) >= TASKS_MAX)
		return false;

	struct task *task = g_new(struct task, 1);

	*task = (struct task){ .own_pid = fields->pid,
			       .own_tid = fields->tid,
			       .start_time = fields->start_time,
			       .references = 1,
			       .seen_ns = fields->time };
	g_hash_table_add(member->ancestry, task);
	member->guest_count += task->own_pid != member->own_pid;
	if (creator && creator->start_time == fields->creator_start_time)
		set_creator(member, task, creator);
	if (known)
		member_drop_task(member, known);
	translate_creator(member, parent, fields);
	task->pid = fields->pid = translate(member, fields->pid);
	task->tid = fields->tid = translate(member, fields->tid);
	memcpy(task->name, fields->name, sizeof(task->name));
	g_hash_table_insert(member->tasks, GINT_TO_POINTER(task->own_tid), task);
	outlet_emit(EVENT_thread_start, fields);
	task->start = fact_create(EVENT_statedump_thread, fields);
	return true;
}

static struct thread_fields start_of(const struct task *task)
{
	union event_fields fields;

	fact_read(task->start, &fields);
	fields.thread.name = task->name;
	return fields.thread;
}

void member_end_task(struct member *member, struct task *task, struct thread_end_fields fields)
{
	struct thread_fields start = start_of(task);

	/* Its start may have been overwritten long ago, and will be among no later facts. */
	start.time = fields.time;
	if (member->flight)
		outlet_emit(EVENT_statedump_thread, &start);
	fields.pid = task->pid;
	fields.tid = task->tid;
	fields.end_time = MIN(fields.end_time, fields.time);
	outlet_emit(EVENT_thread_end, &fields);
	task->end = fact_create(EVENT_thread_end, &fields);
	member_drop_task(member, task);
}

/* The object of a join is a thread. */
static uint64_t translate_object(const struct member *member, const char *kind, uint64_t object)
{
	return strcmp(kind, "join") == 0
		       ? (uint64_t) translate(member, (int32_t) (object & INT32_MAX))
		       : object;
}

static void translate_tids(const struct member *member, struct ids *tids, int32_t *room,
			   uint32_t capacity)
{
	tids->count = MIN(tids->count, capacity);
	for (uint32_t i = 0; i < tids->count; i++)
		room[i] = translate(member, MAX(tids->at[i], 0));
	tids->at = room;
}

void member_translate_wait(const struct member *member, struct wait_pending_fields *fields,
			   int32_t *holders)
{
	fields->object = translate_object(member, fields->kind, fields->object);
	translate_tids(member, &fields->holders, holders, WAIT_HOLDERS_MAX);
}

/* Its records are left to the readers, for which damage there is a gap in that thread alone. */
static bool note_batch(struct task *task, const struct calls_fields *fields)
{
	struct batch_reader reader;

	if (batch_reader_init(&reader, fields->words.at, fields->words.count))
		return false;
	task->emitted =
		MAX(task->emitted, spool_taken(reader.header.sequence, reader.header.length));
	return true;
}

static bool pass_on_for_task(struct member *member, struct task *task, enum event_id id,
			     union event_fields *fields)
{
	int32_t holders[WAIT_HOLDERS_MAX], blamed[BLAME_THREADS_MAX];

	switch (id) {
	case EVENT_calls:
		if (!note_batch(task, &fields->calls))
			return false;
		break;
	case EVENT_thread_end:
		member_end_task(member, task, fields->thread_end);
		return true;
	case EVENT_thread_name:
		memcpy(task->name, fields->thread_name.name, sizeof(task->name));
		break;
	case EVENT_process_exec:
		if (task->own_pid == member->own_pid)
			member->execing = fields->process_exec.error == 0;
		break;
	case EVENT_process_spawn:
		fields->process_spawn.child_pid =
			translate(member, fields->process_spawn.child_pid);
		break;
	case EVENT_wait:
		fields->wait.object =
			translate_object(member, fields->wait.kind, fields->wait.object);
		fields->wait.by_tid = translate(member, fields->wait.by_tid);
		break;
	case EVENT_wait_holders:
		translate_tids(member, &fields->wait_holders.holders, blamed, BLAME_THREADS_MAX);
		break;
	case EVENT_wait_pending:
		member_translate_wait(member, &fields->wait_pending, holders);
		break;
	default:
		break;
	}
	*(int32_t *) event_field(id, fields, "pid") = task->pid;
	*(int32_t *) event_field(id, fields, "tid") = task->tid;
	outlet_emit(id, fields);
	return true;
}

/* Of a vfork child, which speaks through its parent's queue. */
static bool pass_on_for_guest(const struct member *member, enum event_id id,
			      union event_fields *fields)
{
	int32_t *pid = event_field(id, fields, "pid");

	/* Its start was dropped, or a sweep that could not see its slot took it for departed. */
	if (id == EVENT_process_exit && !find_task(member, *pid))
		return true;
	if (id == EVENT_process_start)
		fields->process.ppid = member->pid;
	else if (id == EVENT_process_exit)
		fields->process_exit.end_time = MIN(fields->process_exit.end_time, fields->time);
	else
		return false;
	*pid = translate(member, *pid);
	outlet_emit(id, fields);
	return true;
}

static bool pass_on_for_process(struct member *member, enum event_id id, union event_fields *fields)
{
	*(int32_t *) event_field(id, fields, "pid") = member->pid;
	if (id == EVENT_process_exit) {
		member->exiting = true;
		member->exit = fields->process_exit;
		return true;
	}
	if ((id == EVENT_process_start || id == EVENT_statedump_process) && member->foreign)
		fields->process.ppid = member->parent_pid;
	outlet_emit(id, fields);
	if (id == EVENT_process_start)
		g_ptr_array_add(member->facts, fact_create(EVENT_statedump_process, fields));
	else if ((id == EVENT_filter || id == EVENT_patched || id == EVENT_process_command) &&
		 member->facts->len < FACTS_MAX)
		g_ptr_array_add(member->facts, fact_create(id, fields));
	else if (id == EVENT_module_load)
		g_hash_table_insert(member->modules, GSIZE_TO_POINTER(fields->module.start),
				    fact_create(EVENT_statedump_module, fields));
	else if (id == EVENT_module_unload)
		g_hash_table_remove(member->modules, GSIZE_TO_POINTER(fields->module_unload.start));
	return member->facts->len <= FACTS_MAX && g_hash_table_size(member->modules) <= MODULES_MAX;
}

bool member_pass_on(struct member *member, const struct member *parent, enum event_id id,
		    union event_fields *fields)
{
	int32_t pid = *(int32_t *) event_field(id, fields, "pid");
	const int32_t *tid = event_field(id, fields, "tid");
	struct task *task = tid ? find_task(member, *tid) : NULL;

	if (id == EVENT_thread_start)
		return (pid == member->own_pid || pid == fields->thread.tid) &&
		       start_task(member, parent, &fields->thread);
	/* The library learns of a thread's end later than we do, and then tells of it again. */
	if (tid)
		return !task || id == EVENT_statedump_thread ||
		       pass_on_for_task(member, task, id, fields);
	return pid == member->own_pid ? pass_on_for_process(member, id, fields)
				      : pass_on_for_guest(member, id, fields);
}

void member_report_loss(const struct member *member, uint64_t calls, uint64_t events,
			const char *cause)
{
	if (calls || events)
		outlet_emit(EVENT_dropped, &(struct dropped_fields){ .pid = member->pid,
								     .calls = calls,
								     .events = events,
								     .cause = cause });
}

void member_report_fault(struct member *member, uint64_t now_ns)
{
	struct spool_fault fault = member->queue.header->fault;

	if (member->refused || fault.signal <= 0 || fault.signal >= NSIG)
		return;

	const struct task *task = find_task(member, fault.tid);
	struct fault_fields fields = {
		.time = now_ns,
		.pid = member->pid,
		/* A thread that bypassed pthread_create() and made no call was never announced. */
		.tid = task              ? task->tid
		       : member->foreign ? 0
					 : MAX(fault.tid, 0),
		.signal = fault.signal,
		.code = fault.code,
		.address = fault.address,
		.instruction = fault.instruction,
		.fatal = fault.writer != 0,
	};

	outlet_emit(EVENT_fault, &fields);
	g_ptr_array_add(member->facts, fact_create(EVENT_fault, &fields));
	/* The recorder sees the deaths of its own children only. */
	if (fields.fatal && !member->exiting && !member->execing) {
		member->exiting = true;
		member->exit = (struct process_exit_fields){ .pid = member->pid,
							     .status = -1,
							     .signal = fault.signal,
							     .end_time = fault.time };
	}
}

static void add_copy(void *fact, void *facts)
{
	if (fact)
		g_ptr_array_add(facts, g_memdup2(fact, ((struct message_header *) fact)->size));
}

void member_describe(const struct member *member, GPtrArray *facts)
{
	GHashTableIter items;
	void *item;

	g_ptr_array_foreach(member->facts, add_copy, facts);
	add_copy(member->title, facts);
	g_hash_table_iter_init(&items, member->modules);
	while (g_hash_table_iter_next(&items, NULL, &item))
		add_copy(item, facts);
	g_hash_table_iter_init(&items, member->ancestry);
	while (g_hash_table_iter_next(&items, &item, NULL)) {
		const struct task *task = item;
		struct thread_fields start = start_of(task);

		if (task->own_pid != member->own_pid)
			continue;
		g_ptr_array_add(facts, fact_create(EVENT_statedump_thread, &start));
		add_copy(task->end, facts);
	}
}
