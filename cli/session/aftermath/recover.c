/* SPDX-License-Identifier: MIT */
/* Turns the spool into the events that the library would have written. */
#include "cli/session/aftermath/recover.h"

#include "cli/os/deadline.h"
#include "cli/os/files.h"
#include "cli/os/process.h"
#include "cli/session/sched/side-trace.h"
#include "lib/format/counter.h"
#include "lib/format/spool.h"

#include <stdio.h>
#include <sys/wait.h>

#define SLOT_SIZE_MAX (4 * BATCH_SIZE_MAX)
#define FIELDS_MAX 12

enum class {
	PROCESS,
	MODULE,
	THREAD,
	CALLS,
	THREAD_END,
	DROPPED,
	PROCESS_EXIT,
	CLASS_COUNT
};

/* As in tp/threadline.h. */
static const struct {
	const char *name;
	struct ctf_field fields[FIELDS_MAX];
} classes[CLASS_COUNT] = {
	/* clang-format off */
	[PROCESS] = { "threadline:statedump_process", {
		{ "version", CTF_U32, 0 }, { "pid", CTF_S32, 0 }, { "ppid", CTF_S32, 0 },
		{ "flags", CTF_U32, 0 }, { "birth", CTF_U64, 0 }, { "image_time", CTF_U64, 0 },
		{ "executable", CTF_STRING, 0 } } },
	[MODULE] = { "threadline:statedump_module", {
		{ "pid", CTF_S32, 0 }, { "start", CTF_ADDRESS, 0 }, { "size", CTF_U64, 0 },
		{ "bias", CTF_ADDRESS, 0 }, { "build_id", CTF_STRING, 0 },
		{ "path", CTF_STRING, 0 } } },
	[THREAD] = { "threadline:statedump_thread", {
		{ "pid", CTF_S32, 0 }, { "tid", CTF_S32, 0 }, { "name", CTF_TEXT, THREAD_NAME_SIZE },
		{ "flags", CTF_U32, 0 }, { "creator_pid", CTF_S32, 0 },
		{ "creator_tid", CTF_S32, 0 }, { "creator_start_time", CTF_U64, 0 },
		{ "start_time", CTF_U64, 0 }, { "end_time", CTF_U64, 0 },
		{ "start_routine", CTF_ADDRESS, 0 }, { "created_at", CTF_WORDS, 0 } } },
	[CALLS] = { "threadline:calls", {
		{ "pid", CTF_S32, 0 }, { "tid", CTF_S32, 0 }, { "words", CTF_WORDS, 0 } } },
	[THREAD_END] = { "threadline:thread_end", {
		{ "pid", CTF_S32, 0 }, { "tid", CTF_S32, 0 }, { "end_time", CTF_U64, 0 },
		{ "next_batch", CTF_U64, 0 } } },
	[DROPPED] = { "threadline:dropped", { { "pid", CTF_S32, 0 }, { "calls", CTF_U64, 0 } } },
	[PROCESS_EXIT] = { "threadline:process_exit", {
		{ "pid", CTF_S32, 0 }, { "status", CTF_S32, 0 }, { "signal", CTF_S32, 0 } } },
	/* clang-format on */
};

/* Its values may point into a slot, which the recovery keeps. */
struct recovered {
	enum class class;
	uint64_t clock;
	union ctf_value values[FIELDS_MAX];
};

struct recovery {
	GArray *events;
	GPtrArray *slots;
	GHashTable *pids; /* that left a spool file */
	uint64_t now_ns, now_ticks;
	uint64_t unspooled; /* dead processes with batches that were in no spool file */
	uint64_t torn;      /* deaths inside a tracepoint */
};

static void add(struct recovery *recovery, struct recovered event)
{
	g_array_append_val(recovery->events, event);
}

static union ctf_value text_value(char *text, size_t size)
{
	text[size - 1] = '\0';
	return (union ctf_value){ .text = text };
}

static void add_process(struct recovery *recovery, struct process_facts *facts)
{
	add(recovery, (struct recovered){ PROCESS,
					  facts->image_time,
					  { { .u = THREADLINE_FORMAT_VERSION },
					    { .s = facts->pid },
					    { .s = facts->ppid },
					    { .u = facts->flags },
					    { .u = facts->birth },
					    { .u = facts->image_time },
					    text_value(facts->executable, FACTS_PATH_MAX) } });
}

static void add_module(struct recovery *recovery, const struct process_facts *process,
		       struct spool_slot *slot)
{
	struct module_facts *facts = &slot->module;

	add(recovery, (struct recovered){ MODULE,
					  MAX(process->image_time, slot->time),
					  { { .s = process->pid },
					    { .u = facts->start },
					    { .u = facts->size },
					    { .u = facts->bias },
					    text_value(facts->build_id, sizeof(facts->build_id)),
					    text_value(facts->path, FACTS_PATH_MAX) } });
}

static void add_thread(struct recovery *recovery, const struct process_facts *process,
		       struct thread_facts *facts)
{
	add(recovery,
	    (struct recovered){ THREAD,
				MAX(process->image_time, facts->start_time),
				{ { .s = facts->pid },
				  { .s = facts->tid },
				  text_value(facts->name, THREAD_NAME_SIZE),
				  { .u = facts->flags },
				  { .s = facts->creator_pid },
				  { .s = facts->creator_tid },
				  { .u = facts->creator_start_time },
				  { .u = facts->start_time },
				  { .u = 0 },
				  { .u = facts->start_routine },
				  { .words = facts->created_at,
				    .count = MIN(facts->created_at_depth, FACTS_FRAMES_MAX) } } });
}

/* Returns the time of its event, or 0 if the batch holds nothing new. */
static uint64_t add_batch(struct recovery *recovery, const struct process_facts *process,
			  struct spool_slot *slot)
{
	struct batch_header *header = &slot->batch;
	const uint64_t *words = (const uint64_t *) header;
	size_t room = MIN(slot->size - sizeof(*slot), BATCH_SIZE_MAX - sizeof(*header));
	struct batch_reader reader;
	uint64_t last_ns = 0;
	size_t length = 0;

	/* The counter and the clock are this machine's, so we can set the second anchor. */
	header->end.ns = recovery->now_ns;
	header->end.ticks =
		process->flags & PROCESS_NO_COUNTER ? recovery->now_ns : recovery->now_ticks;
	header->length = (uint16_t) room;
	if (batch_reader_init(&reader, words, (sizeof(*header) + room) / sizeof(*words)))
		return 0;
	while (batch_next(&reader) < BATCH_END) {
		length = batch_offset(&reader);
		last_ns = MIN(batch_time(&reader), recovery->now_ns);
	}
	if (length <= slot->batch_sent)
		return 0;
	header->length = (uint16_t) length;
	/* The call that filled the batch before opens this one, and predates that event. */
	last_ns = MAX(last_ns, slot->sent_time + 1);
	add(recovery, (struct recovered){ CALLS,
					  last_ns,
					  { { .s = slot->thread.pid },
					    { .s = slot->thread.tid },
					    { .words = words,
					      .count = (sizeof(*header) + length + 7) / 8 } } });
	return last_ns;
}

static void recover_thread(struct recovery *recovery, const struct process_facts *process,
			   struct spool_slot *slot, bool dead)
{
	struct thread_facts *facts = &slot->thread;
	/* Its end must come after every batch of it that LTTng has. */
	uint64_t end_ns = MAX(slot->time, slot->sent_time + 1);
	uint64_t last_ns = dead && slot->batch_open ? add_batch(recovery, process, slot) : 0;
	bool flight = process->flags & PROCESS_FLIGHT;

	recovery->torn += dead && slot->in_tracepoint;
	if (flight)
		add_thread(recovery, process, facts);
	/* An ended ancestor has had its event, which only a flight recording may have lost. */
	if (!slot->time || (facts->end_time ? !flight : !dead) ||
	    (!facts->end_time && facts->tid == facts->pid))
		return;
	add(recovery,
	    (struct recovered){ THREAD_END,
				MAX(last_ns, end_ns),
				{ { .s = facts->pid },
				  { .s = facts->tid },
				  { .u = slot->time },
				  { .u = slot->batch.version ? slot->batch.sequence + 1 : 0 } } });
}

static struct spool_slot *read_slot(struct recovery *recovery, FILE *file, size_t size)
{
	struct spool_slot *slot = g_malloc(size);

	bool whole = fread(slot, size, 1, file) == 1 && slot->size == size;

	if (!whole || !slot->batch_open)
		slot = g_realloc(slot, sizeof(*slot));
	g_ptr_array_add(recovery->slots, slot);
	return whole ? slot : NULL;
}

static void recover_slots(struct recovery *recovery, FILE *file, size_t size)
{
	struct spool_slot *first = read_slot(recovery, file, size), *slot;

	if (!first || first->kind != SPOOL_PROCESS)
		return;

	struct process_facts *process = &first->process;
	/* A running process changes its batches as we read, and sends them itself. */
	bool dead = !process_is_running(process->pid);
	uint64_t dropped = first->dropped;

	g_hash_table_add(recovery->pids, GINT_TO_POINTER(process->pid));
	if (process->flags & PROCESS_FLIGHT)
		add_process(recovery, process);
	while ((slot = read_slot(recovery, file, size))) {
		dropped += slot->dropped;
		if (slot->kind == SPOOL_MODULE)
			add_module(recovery, process, slot);
		else if (slot->kind == SPOOL_THREAD)
			recover_thread(recovery, process, slot, dead);
	}
	recovery->unspooled += dead ? first->unspooled : 0;
	recovery->torn += dead ? first->in_tracepoint : 0;
	if (dead && dropped)
		add(recovery, (struct recovered){ DROPPED,
						  recovery->now_ns,
						  { { .s = process->pid }, { .u = dropped } } });
}

static void recover_file(const char *path, void *data)
{
	struct recovery *recovery = data;
	guint events = recovery->events->len, slots = recovery->slots->len;
	FILE *file = fopen(path, "rbe");
	uint32_t head[2];

	if (!file)
		return;
	if (fread(head, sizeof(head), 1, file) == 1 && head[0] == SPOOL_MAGIC &&
	    head[1] > sizeof(struct spool_slot) && head[1] <= SLOT_SIZE_MAX && head[1] % 8 == 0 &&
	    fseek(file, 0, SEEK_SET) == 0)
		recover_slots(recovery, file, head[1]);
	fclose(file);
	if (recovery->events->len == events)
		g_ptr_array_set_size(recovery->slots, (int) slots);
}

static void add_end(struct recovery *recovery, const struct process_end *end)
{
	int signal = WIFSIGNALED(end->wait_status) ? WTERMSIG(end->wait_status) : 0;

	/* A process that removed its file has told its own end. */
	if (signal || g_hash_table_contains(recovery->pids, GINT_TO_POINTER(end->pid)))
		add(recovery,
		    (struct recovered){ PROCESS_EXIT,
					end->time_ns,
					{ { .s = end->pid },
					  { .s = signal ? -1 : WEXITSTATUS(end->wait_status) },
					  { .s = signal } } });
}

static int compare_events(const void *left, const void *right)
{
	const struct recovered *a = left, *b = right;

	if (a->clock != b->clock)
		return a->clock < b->clock ? -1 : 1;
	return (int) a->class - (int) b->class;
}

static bool write_events(GArray *events, uint64_t losses, const char *trace_directory,
			 GError **error)
{
	g_autofree char *directory = g_build_filename(trace_directory, "recovered", NULL);
	g_autoptr(CtfWriter) writer = side_trace_create(directory, error);
	int64_t ids[CLASS_COUNT];

	if (!writer)
		return false;

	struct ctf_stream *stream = ctf_writer_stream(writer, "spool_0", 0);

	for (size_t i = 0; i < CLASS_COUNT; i++)
		ids[i] = -1;
	g_array_sort(events, compare_events);
	for (guint i = 0; i < events->len; i++) {
		const struct recovered *event = &g_array_index(events, struct recovered, i);

		/* Only what is used is declared: to a reader, "calls" means the packed encoding. */
		if (ids[event->class] < 0)
			ids[event->class] = ctf_writer_declare(writer, classes[event->class].name,
							       classes[event->class].fields);
		ctf_write(stream, (uint32_t) ids[event->class], event->clock, event->values);
	}
	if (losses)
		ctf_write_loss(stream, 0, losses);
	return ctf_writer_flush(writer, error);
}

bool spool_recover(const char *spool, const char *trace_directory,
		   const struct aftermath *aftermath, GError **error)
{
	g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(struct recovered));
	g_autoptr(GPtrArray) slots = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) pids = g_hash_table_new(NULL, NULL);
	struct recovery recovery = { .events = events, .slots = slots, .pids = pids };

	/* The first reading of the clock is slow. */
	for (int i = 0; i < 2; i++) {
		recovery.now_ns = (uint64_t) monotonic_ns();
		recovery.now_ticks = counter_read();
	}
	walk_files(spool, recover_file, &recovery);
	for (size_t i = 0; i < aftermath->end_count; i++)
		add_end(&recovery, &aftermath->ends[i]);

	/* Nobody can count the events in each of these, so each counts as one. */
	uint64_t losses = recovery.unspooled +
			  (aftermath->rings_rescued ? aftermath->ring_losses : recovery.torn);

	return (events->len == 0 && !losses) ||
	       write_events(events, losses, trace_directory, error);
}
