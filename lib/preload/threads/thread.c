/* SPDX-License-Identifier: MIT */
/* Puts a thread's record together, and tells what it holds. */
#include "lib/preload/threads/thread.h"

#include "lib/preload/base/pool.h"
#include "lib/preload/output/output.h"
#include "lib/preload/state/extension.h"
#include "lib/preload/state/process.h"
#include "lib/preload/threads/signal-stack.h"

struct walk {
	void (*visit)(struct thread *thread, void *data);
	void *data;
};

static uint32_t dump_count;

struct thread *thread_create(void)
{
	struct thread *thread = pool_alloc(sizeof(*thread));

	if (!thread)
		return NULL;

	struct thread_facts *facts = pool_alloc(sizeof(*facts));

	*thread = (struct thread){
		.gate.side_stack = pool_alloc(SIDE_STACK_SIZE),
		.packer = { .gate = &thread->gate, .shadow = &thread->shadow, .facts = facts },
		.direct = { .gate = &thread->gate, .shadow = &thread->shadow, .facts = facts },
		.shadow.max_depth = config.max_depth,
		.entry = REGISTRY_ENTRY_INIT,
		.lock.rank = RANK_THREAD,
		.facts = facts,
	};
	if (facts)
		memset(facts, 0, offsetof(struct thread_facts, created_at));
	if (!facts || !packed_init(&thread->packer) || !thread->gate.side_stack ||
	    !stack_init(&thread->shadow.own)) {
		debug_log("no memory for a thread's record");
		thread_destroy(thread);
		return NULL;
	}
	shadow_attach(&thread->shadow, &thread->shadow.own);
	return thread;
}

void thread_strip(struct thread *thread)
{
	thread->gone = true;
	gate_close(&thread->gate);
	stack_deinit(&thread->shadow.own);
	packed_deinit(&thread->packer);
	deferred_deinit(&thread->deferred);
	direct_forget(&thread->direct);
	pool_free(thread->gate.side_stack, SIDE_STACK_SIZE);
	thread->gate.side_stack = NULL;
	pool_free(thread->own_signal_stack, SIGNAL_STACK_SIZE);
}

void thread_destroy(struct thread *thread)
{
	if (!thread->gone)
		thread_strip(thread);
	pool_free(thread->facts, sizeof(*thread->facts));
	pool_free(thread->extension, EXTENSION_STORAGE_SIZE);
	pool_free(thread, sizeof(*thread));
}

/* Stores COUNT frames, from the one at index FIRST inwards. */
static void copy_frames(const struct shadow *shadow, uint32_t first, uint32_t count, uint64_t *to)
{
	for (uint32_t i = 0; i < count; i++)
		to[i] = frame_function(&shadow->stack->frames[first + i + 1]);
}

/* Under --libcalls, such a frame is named by its slot in the GOT. */
static bool is_import(const struct frame *frame)
{
	return range_holds(process_import_slots(), frame_function(frame));
}

static bool is_call_of_ours(const struct frame *frame)
{
	uintptr_t target = is_import(frame) ? *(const uintptr_t *) frame_function(frame) : 0;

	return is_own_code(target) || extension_holds(target);
}

uint32_t thread_backtrace(const struct thread *thread, uint64_t frames[FACTS_FRAMES_MAX])
{
	const struct frame *stack = thread->shadow.stack->frames;
	uint32_t depth = visible_depth(&thread->shadow), count = 0;

	/* With only the calls of imports, the program's own functions would be missing. */
	if (depth == 0 || (is_import(&stack[1]) && is_import(&stack[depth])))
		count = extension_unwind(frames, FACTS_FRAMES_MAX);
	if (count || depth == 0)
		return count;
	depth -= is_call_of_ours(&stack[depth]);
	count = (uint32_t) min_size(depth, FACTS_FRAMES_MAX);
	copy_frames(&thread->shadow, depth - count, count, frames);
	return count;
}

void thread_announce(const struct thread *thread, enum event_id id)
{
	const struct thread_facts *facts = thread->facts;

	output_emit(id, &(struct thread_fields){
				.pid = facts->pid,
				.tid = facts->tid,
				.name = facts->name,
				.flags = facts->flags,
				.creator_pid = facts->creator_pid,
				.creator_tid = facts->creator_tid,
				.creator_start_time = facts->creator_start_time,
				.start_time = facts->start_time,
				.end_time = facts->end_time,
				.start_routine = facts->start_routine,
				.created_at = { facts->created_at, facts->created_at_depth },
				.callable = { facts->callable, facts->callable_count },
			});
}

void thread_announce_stack(const struct thread *thread)
{
	uint64_t frames[FACTS_FRAMES_MAX];
	struct stack_fields fields = {
		.pid = thread->facts->pid,
		.tid = thread->facts->tid,
		.stack = thread->shadow.stack->id,
		/* As it will be when the thread next opens its gate. */
		.depth = (uint32_t) min_size(shadow_depth(&thread->shadow), config.max_depth),
		.pauses = thread->gate.pauses,
		.next_batch = thread->packer.next_batch,
		.direct_events = LOAD(thread->direct.events),
		.frames.at = frames,
		.calls = LOAD(thread->packer.calls),
	};

	do {
		fields.frames.count =
			(uint32_t) min_size(fields.depth - fields.first, FACTS_FRAMES_MAX);
		copy_frames(&thread->shadow, fields.first, fields.frames.count, frames);
		output_emit(EVENT_stack, &fields);
		fields.first += fields.frames.count;
	} while (fields.first < fields.depth);
}

void threads_begin_dump(void)
{
	FETCH_ADD(dump_count, 1);
}

void thread_skip_past_dumps(struct thread *thread)
{
	thread->last_dump = LOAD(dump_count);
}

void thread_dump_if_due(struct thread *thread)
{
	ASSERT(lock_is_held(&thread->lock));
	if (thread->gone || thread->last_dump == LOAD(dump_count))
		return;
	thread_skip_past_dumps(thread);
	packed_flush(&thread->packer);
	/* A session that has just begun counts from these. */
	packed_send_tallies(&thread->packer, true);
	thread_announce_stack(thread);
}

static void visit_locked(struct registry_entry *entry, void *data)
{
	const struct walk *walk = data;
	struct thread *thread = thread_of_entry(entry);

	lock_acquire(&thread->lock);
	walk->visit(thread, walk->data);
	lock_release(&thread->lock);
}

void threads_walk(void (*visit)(struct thread *thread, void *data), void *data)
{
	registry_walk(visit_locked, &(struct walk){ visit, data });
}

static void flush_if_wanted(struct registry_entry *entry, void *data)
{
	struct thread *thread = thread_of_entry(entry);
	int32_t tid = *(const int32_t *) data;

	if (tid != ANY_THREAD && tid != thread->facts->tid)
		return;
	lock_acquire(&thread->lock);
	packed_flush(&thread->packer);
	lock_release(&thread->lock);
}

void threads_flush(int32_t tid)
{
	registry_walk(flush_if_wanted, &tid);
}
