/* SPDX-License-Identifier: MIT */
/*
 * The collector's reading of the spool: whatever some processes write there, it emits only sound
 * events, and every call of a bystander once.
 *
 * The input is a script. Each line has a step, of this file or of spool-writer.c, and its numbers.
 * The fuzzer stands in for the outlet, the clock and /proc.
 */
#include "cli/collector/facts.h"
#include "cli/collector/identity.h"
#include "cli/collector/intake.h"
#include "cli/collector/outlet.h"
#include "cli/os/process.h"
#include "cli/util/nanoseconds.h"
#include "lib/format/waits.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/spool-writer.h"

#define STEPS_MAX 128

static struct world {
	struct intake intake;
	uint64_t now_ns, last_time;
	GHashTable *gone;                      /* a set of pids and tids */
	uint64_t calls_emitted, emitted_until; /* of the bystander */
} world;

int64_t __wrap_monotonic_ns(void);
bool __wrap_thread_status_read(pid_t pid, pid_t tid, struct process_status *status);
bool __wrap_process_status_read(pid_t pid, struct process_status *status);

int64_t __wrap_monotonic_ns(void)
{
	return (int64_t) (world.now_ns += NS_PER_US);
}

bool __wrap_thread_status_read(pid_t pid, pid_t tid, struct process_status *status)
{
	*status = (struct process_status){ .pid = tid, .parent = pid / 2, .name = "renamed" };
	return pid % 4 != 0;
}

bool __wrap_process_status_read(pid_t pid, struct process_status *status)
{
	return __wrap_thread_status_read(pid, pid, status);
}

int32_t identity_find_process(uint32_t extent, int32_t own_pid)
{
	return own_pid % 2 ? (int32_t) (1000 + extent) : 0;
}

int32_t identity_find_relative(int32_t pid, int32_t own_id)
{
	require(pid > 0);
	return own_id % 4 ? 2000 + own_id % 1000 : 0;
}

int32_t identity_find_creator(int32_t parent, int32_t child)
{
	return child % 2 ? parent : 0;
}

bool process_is_gone(int32_t pid)
{
	require(pid > 0);
	return g_hash_table_contains(world.gone, GINT_TO_POINTER(pid));
}

bool thread_is_gone(int32_t pid, int32_t tid)
{
	return pid > 0 &&
	       (process_is_gone(pid) || g_hash_table_contains(world.gone, GINT_TO_POINTER(tid)));
}

/* As a reader does: a batch may come again, longer, but none may be left out. */
static void count_calls(const struct calls_fields *fields)
{
	struct batch_reader reader;
	enum batch_item_kind kind;

	require(!batch_reader_init(&reader, fields->words.at, fields->words.count));
	while ((kind = batch_next(&reader)) < BATCH_END) {
		uint64_t place = spool_taken(reader.header.sequence, batch_offset(&reader));

		world.calls_emitted += kind == BATCH_ENTER && place > world.emitted_until;
		world.emitted_until = MAX(world.emitted_until, place);
	}
	require(kind == BATCH_END);
}

/* Writing it reads every text and list to its end, and parsing it checks every id. */
static void check_event(enum event_id id, const void *fields)
{
	g_autofree struct message_header *fact = fact_create(id, fields);
	union event_fields parsed;

	require(fact->size <= SPOOL_MESSAGE_MAX && fact_read(fact, &parsed) == id);
	require(id != EVENT_wait_pending || parsed.wait_pending.holders.count <= WAIT_HOLDERS_MAX);
}

uint64_t outlet_take_time(uint64_t time_ns)
{
	/* One time from the future would shift all that follow, of every process. */
	require(time_ns <= MAX(world.now_ns, world.last_time));
	return world.last_time = MAX(time_ns, world.last_time + 1);
}

void outlet_emit(enum event_id id, void *fields)
{
	*(uint64_t *) fields = outlet_take_time(*(uint64_t *) fields);
	writer_note_event();
	check_event(id, fields);
	if (*(int32_t *) event_field(id, fields, "pid") != BYSTANDER)
		return;
	require(id != EVENT_dropped);
	if (id == EVENT_calls)
		count_calls(fields);
}

/* ID */
static void vanish(const struct line *line)
{
	g_hash_table_add(world.gone, GINT_TO_POINTER((int32_t) line->numbers[0]));
}

/* PID STATUS */
static void reap(const struct line *line)
{
	vanish(line);
	intake_note_end(&world.intake, MAX((int32_t) line->numbers[0], 1), (int) line->numbers[1],
			world.now_ns);
}

static void drain(const struct line *line G_GNUC_UNUSED)
{
	intake_drain(&world.intake);
}

/* MILLISECONDS-LATER ALL THOROUGH */
static void sweep(const struct line *line)
{
	world.now_ns += line->numbers[0] % 10000 * NS_PER_MS;
	intake_sweep(&world.intake, line->numbers[1] ? SWEEP_ALL : SWEEP_IDLE, line->numbers[2]);
}

/* PID */
static void describe(const struct line *line)
{
	g_autoptr(GPtrArray) facts = intake_describe(&world.intake, (int32_t) line->numbers[0]);
	union event_fields fields;

	for (guint i = 0; i < facts->len; i++)
		check_event(fact_read(facts->pdata[i], &fields), &fields);
}

static const struct step steps[] = {
	{ "vanish", vanish }, { "reap", reap },         { "drain", drain },
	{ "sweep", sweep },   { "describe", describe }, { 0 },
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct arena arena;
	g_autofree char *text = size ? input_text(data, size) : g_strdup("");
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	size_t count = MIN(g_strv_length(lines), STEPS_MAX);

	require(arena.control || arena_init(&arena, false, NULL));
	world = (struct world){ .now_ns = NS_PER_S, .gone = g_hash_table_new(NULL, NULL) };
	intake_init(&world.intake, &arena, g_str_has_prefix(text, "flight"));
	writer_init(&arena);
	for (size_t i = 0; i < count; i++) {
		writer_call_in_bystander(i);
		writer_take_step(lines[i], steps);
	}
	g_hash_table_add(world.gone, GINT_TO_POINTER(BYSTANDER));
	intake_sweep(&world.intake, SWEEP_ALL, true);
	require(world.calls_emitted == count);
	intake_deinit(&world.intake);
	writer_deinit();
	g_hash_table_unref(world.gone);
	return 0;
}
