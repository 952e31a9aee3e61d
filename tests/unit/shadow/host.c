/* SPDX-License-Identifier: MIT */
/* The output, clock, memory and process that the library finds in test-shadow. */
#include "tests/unit/shadow/host.h"

#include "lib/preload/base/clock.h"
#include "lib/preload/base/pool.h"
#include "lib/preload/base/real.h"
#include "lib/preload/process/caller.h"
#include "lib/preload/session/filter.h"
#include "lib/preload/session/sessions.h"
#include "lib/preload/start/start.h"
#include "tests/unit/shadow/machine.h"

#include <sys/mman.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct host host;
struct machine machine;

static uint32_t wanted_encodings;
static struct dump dump;
/* The latest batch, which may yet come again, longer. */
static GArray *batch;
static uint64_t batch_sequence;

/* The shield blocks signals. */
void machine_may_interrupt(void)
{
	if (machine.interrupt && !shield_owner())
		machine.interrupt();
}

/* A process that has started, never forks, and has no filter by name. */

struct config config;
struct fork_canary fork_canary = { UINT32_MAX };
bool process_started = true, is_relocated = true;
struct filter_table filter_first_table = { 0, { 0 } }, *filter_table = &filter_first_table;
uintptr_t filter_distance;
void *real_table[REAL_COUNT];

void real_resolve_all(void)
{
}

bool start_from_hook(uintptr_t function)
{
	return true;
}

struct thread *caller_resolve(void)
{
	return NULL;
}

struct range process_import_slots(void)
{
	return (struct range){ 0 };
}

void process_add_dropped(void)
{
	host.dropped++;
}

uint32_t sessions_encodings(void)
{
	return wanted_encodings;
}

/* Memory is from malloc(), so that ASan knows each block. Like the pool's, it is not clean. */

void *pool_alloc(size_t size)
{
	return memset(g_malloc(size), 0xa5, size);
}

void pool_free(void *block, size_t size)
{
	g_free(block);
}

void *pages_alloc(size_t size)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	CHECK(pages != MAP_FAILED, "no memory");
	madvise(pages, size, MADV_NOHUGEPAGE);
	return pages;
}

void pages_free(void *pages, size_t size)
{
	munmap(pages, size);
}

/* A tick is a nanosecond. */

bool clock_has_counter;

uint64_t clock_ns(void)
{
	return machine_read_counter();
}

struct batch_anchor clock_anchor(void)
{
	uint64_t now = clock_ns();

	return (struct batch_anchor){ now, now };
}

struct batch_anchor clock_anchor_at(uint64_t ticks, struct batch_anchor now)
{
	return ticks < now.ticks ? (struct batch_anchor){ ticks, ticks } : now;
}

uint64_t clock_ticks_to_ns(uint64_t ticks, struct batch_anchor now)
{
	return ticks;
}

uint64_t clock_ns_to_ticks(uint64_t ns, struct batch_anchor now)
{
	return ns;
}

/* The output. */

static void close_batch(void)
{
	if (batch->len)
		trace_add_batch(&host.packed, &g_array_index(batch, uint64_t, 0), batch->len);
	g_array_set_size(batch, 0);
}

static void take_calls(const struct calls_fields *calls)
{
	uint64_t sequence = ((const struct batch_header *) calls->words.at)->sequence;

	if (sequence != batch_sequence)
		close_batch();
	batch_sequence = sequence;
	g_array_set_size(batch, 0);
	g_array_append_vals(batch, calls->words.at, calls->words.count);
}

static void take_stack(const struct stack_fields *stack)
{
	if (stack->first == 0)
		g_array_set_size(dump.frames, 0);
	CHECK(stack->first == dump.frames->len, "the parts of a stack do not join");
	dump.stack = stack->stack;
	g_array_append_vals(dump.frames, stack->frames.at, stack->frames.count);
}

bool output_emit(enum event_id id, void *fields)
{
	CHECK(shield_owner(), "an event is emitted outside the shield");
	if (id == EVENT_calls)
		take_calls(fields);
	else if (id == EVENT_stack)
		take_stack(fields);
	return true;
}

bool output_is_spooled(void)
{
	return true;
}

struct spool_slot *output_acquire_slot(void)
{
	return g_malloc0(sizeof(struct spool_slot) + config.batch_size);
}

bool output_claim_tally(uint32_t *number)
{
	*number = TALLIES_MAX;
	return false;
}

uint32_t output_tallies_used(void)
{
	return 0;
}

void output_release_slot(struct spool_slot *slot)
{
	g_free(slot);
}

void direct_emit(struct direct *direct, enum op_kind kind, uintptr_t function, uintptr_t call_site)
{
	CHECK(!host.has_saved_mask || shield_owner(), "a handler could jump out of a tracepoint");
	trace_add(&host.direct, (struct record){ kind == OP_ENTER ? RECORD_ENTER : RECORD_EXIT, 0,
						 function, machine.ticks });
}

void direct_emit_values(struct direct *direct, enum op_kind kind, uintptr_t function,
			struct captured_list values)
{
	(void) direct, (void) kind, (void) function, (void) values;
}

void direct_emit_plainly(struct direct *direct, enum op_kind kind, uintptr_t function,
			 uintptr_t call_site)
{
	direct_emit(direct, kind, function, call_site);
	direct->events++;
}

bool direct_emit_nested(struct direct *direct, const struct op *op)
{
	return false;
}

static void note_stack(const struct stack *stack, uint32_t depth)
{
	if (wanted_encodings & ENCODING_DIRECT)
		trace_add(&host.direct, (struct record){ RECORD_STACK, depth, stack->id, 0 });
}

void direct_show(struct direct *direct, enum restack_reason reason)
{
	note_stack(direct->shadow->stack, visible_depth(direct->shadow));
}

void direct_displace(struct direct *direct)
{
	note_stack(&direct->shadow->own, MIN(direct->shadow->own.depth, config.max_depth));
}

void direct_hide(struct direct *direct)
{
}

void direct_review(struct direct *direct)
{
}

void direct_forget(struct direct *direct)
{
}

/* What the tests call. */

static void create_thread(void *unused)
{
	host.thread = thread_create();
	/* Not the main thread, whose stack may grow. */
	host.thread->facts->pid = 1;
	host.thread->facts->tid = 2;
	shield_set_owner(&host.thread->gate);
}

void host_init(struct range stack, struct range signal_stack, bool has_counter)
{
	host.packed = (struct trace){ g_array_new(false, false, sizeof(struct record)), true };
	host.direct = (struct trace){ g_array_new(false, false, sizeof(struct record)), false };
	dump.frames = g_array_new(false, false, sizeof(uint64_t));
	batch = g_array_new(false, false, sizeof(uint64_t));
	clock_has_counter = has_counter;
	shielded(create_thread, NULL);
	host.thread->shadow.own.extent = stack;
	host.thread->shadow.signal_stack = signal_stack;
}

static void flush(void *with_stack)
{
	lock_acquire(&host.thread->lock);
	packed_flush(&host.thread->packer);
	if (*(bool *) with_stack) {
		threads_begin_dump();
		thread_dump_if_due(host.thread);
	}
	lock_release(&host.thread->lock);
}

void host_flush(void)
{
	shielded_in_place(flush, &(bool){ false });
}

const struct dump *host_dump(void)
{
	dump.stack = UINT32_MAX;
	shielded_in_place(flush, &(bool){ true });
	return &dump;
}

void host_start_session(uint32_t encodings)
{
	wanted_encodings = encodings;
	direct_show(&host.thread->direct, RESTACK_FIRST);
	gate_close(&host.thread->gate);
}

void host_finish(void)
{
	host_flush();
	close_batch();
}
