/* SPDX-License-Identifier: MIT */
/* The table of stacks that are no thread's own, and a thread's move from one stack to another. */
#include "lib/preload/coroutines.h"

#include "lib/preload/clock.h"
#include "lib/preload/direct.h"
#include "lib/preload/packed.h"
#include "lib/preload/pool.h"
#include "lib/preload/stack.h"

#include <sys/resource.h>

/*
 * A stack that nobody announced is taken to reach this far from the first frame seen on it, and
 * to go on wherever a callee lies within this distance of its caller.
 */
#define GUESSED_REACH (8 << 10)
/* Beyond this many, a guessed stack is forgotten for each new one. */
#define GUESSED_MAX 4096

struct lock coroutine_lock;
/* Sorted by address; no two overlap. */
static struct stack **table;
static size_t table_count, table_capacity, guessed_count, next_victim;
/* Never freed, so that a stale pointer still points at a stack. */
static struct stack *free_stacks;
static uint32_t last_id;

bool coroutines_stays_on_stack(const struct thread *thread, const struct op *op)
{
	const struct stack *stack = thread->stack;

	if (op->located)
		return true;
	if (!range_holds(stack->extent, op->sp))
		return false;
	/* A coroutine's stack may be an array in one of the thread's own frames. */
	return stack->id || !LOAD(table_count) ||
	       (thread->top > stack->frames ? op->sp <= thread->top->sp : op->kind == OP_ENTER);
}

static uintptr_t end_of(const struct stack *stack)
{
	return stack->extent.low + stack->extent.size;
}

/* The index of the first stack that ends above ADDRESS. */
static size_t search(uintptr_t address)
{
	size_t low = 0, high = table_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (end_of(table[middle]) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* With the coroutine lock and the thread's lock held. */
static void detach(struct thread *thread)
{
	thread->stack->depth = thread_depth(thread);
	thread->stack->owner = NULL;
	thread->stack->last_tid = thread_facts(thread)->tid;
}

/*
 * The owner left this stack by a switch that we did not see, and has called no hook since. Its
 * extent stays as it is, so a hook that it is in fails that test and comes to the gate.
 */
static void displace_owner(struct stack *stack)
{
	struct thread *owner = stack->owner;

	if (!owner)
		return;
	lock_acquire(&owner->lock);
	packed_flush(owner);
	direct_displace(owner);
	detach(owner);
	stack_attach(owner, &owner->own_stack);
	lock_release(&owner->lock);
}

static void remove_at(size_t index)
{
	struct stack *stack = table[index];

	displace_owner(stack);
	stack_deinit(stack);
	guessed_count -= stack->guessed;
	stack->next_free = free_stacks;
	free_stacks = stack;
	STORE(table_count, table_count - 1);
	memmove(table + index, table + index + 1, (table_count - index) * sizeof(*table));
}

static bool make_room(void)
{
	if (table_count < table_capacity)
		return true;

	size_t capacity = table_capacity ? table_capacity * 2 : 64;
	struct stack **larger = pool_alloc(capacity * sizeof(*table));

	if (!larger)
		return false;
	if (table)
		memcpy(larger, table, table_count * sizeof(*table));
	pool_free(table, table_capacity * sizeof(*table));
	table = larger;
	table_capacity = capacity;
	return true;
}

static struct stack *insert(struct range extent, bool guessed)
{
	struct stack *stack = free_stacks ? free_stacks : pool_alloc(sizeof(*stack));

	if (!stack)
		return NULL;
	free_stacks = stack == free_stacks ? stack->next_free : NULL;
	*stack = (struct stack){ .id = ++last_id, .extent = extent, .guessed = guessed };
	if (!make_room() || !stack_init(stack)) {
		stack->next_free = free_stacks;
		free_stacks = stack;
		return NULL;
	}

	size_t index = search(extent.low);

	memmove(table + index + 1, table + index, (table_count - index) * sizeof(*table));
	table[index] = stack;
	STORE(table_count, table_count + 1);
	guessed_count += guessed;
	return stack;
}

void coroutines_add(struct range extent)
{
	lock_acquire(&coroutine_lock);
	for (size_t i = search(extent.low);
	     i < table_count && table[i]->extent.low < extent.low + extent.size;) {
		/* A stack inside the frames of a running coroutine cannot be told from it. */
		if (table[i]->extent.size > extent.size && table[i]->owner && !table[i]->guessed) {
			lock_release(&coroutine_lock);
			return;
		}
		remove_at(i);
	}
	insert(extent, false);
	lock_release(&coroutine_lock);
}

static void forget_a_guess(void)
{
	for (size_t tried = 0; tried < table_count; tried++) {
		size_t index = next_victim++ % table_count;

		if (table[index]->guessed && !table[index]->owner) {
			remove_at(index);
			return;
		}
	}
}

static struct stack *guess_stack(struct thread *thread, uintptr_t sp)
{
	if (guessed_count >= GUESSED_MAX)
		forget_a_guess();

	size_t above = search(sp);
	uintptr_t low = sp - GUESSED_REACH, high = sp + GUESSED_REACH / 2;
	struct stack *stack = thread->stack;

	if (above > 0 && end_of(table[above - 1]) > low)
		low = end_of(table[above - 1]);
	if (above < table_count && table[above] == stack && stack->guessed &&
	    thread->top->sp - sp < GUESSED_REACH) {
		stack->extent = (struct range){ low, end_of(stack) - low };
		return stack;
	}
	if (above < table_count)
		high = min_size(high, table[above]->extent.low);
	return insert((struct range){ low, high - low }, true);
}

/* The program may have raised the limit of the main stack since we looked. */
static bool own_stack_holds(struct thread *thread, uintptr_t sp)
{
	struct range *extent = &thread->own_stack.extent;
	uintptr_t high = extent->low + extent->size;
	struct rlimit limit;

	if (sp < extent->low && extent->low - sp < extent->size &&
	    thread_facts(thread)->tid == thread_facts(thread)->pid &&
	    getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur > high - sp)
		*extent = (struct range){ high - 2 * extent->size, 2 * extent->size };
	return range_holds(*extent, sp);
}

static struct stack *find(struct thread *thread, uintptr_t sp)
{
	const struct stack *own = &thread->own_stack;
	uint32_t own_depth = thread->stack == own ? thread_depth(thread) : own->depth;
	size_t index = search(sp);
	bool listed = index < table_count && range_holds(table[index]->extent, sp);

	/* Whatever the table says, no array lives below the thread's innermost frame. */
	if (range_holds(own->extent, sp) && own_depth > 0 && sp <= own->frames[own_depth].sp)
		listed = false;
	if (listed)
		return table[index];
	return own_stack_holds(thread, sp) ? &thread->own_stack : guess_stack(thread, sp);
}

void coroutines_switch(struct thread *thread, uintptr_t sp, uint64_t ticks)
{
	lock_acquire(&coroutine_lock);

	struct stack *stack = find(thread, sp);

	if (!stack || stack == thread->stack) {
		lock_release(&coroutine_lock);
		return;
	}
	/* A reader must get the coroutine's calls in order, from whichever thread. */
	if (stack->owner)
		displace_owner(stack);
	else if (stack->last_tid && stack->last_tid != thread_facts(thread)->tid &&
		 thread->encodings & ENCODING_PACKED)
		packed_flush_threads(stack->last_tid);

	lock_acquire(&thread->lock);
	direct_hide(thread);
	detach(thread);
	stack->owner = stack->id ? thread : NULL;
	stack_attach(thread, stack);
	lock_release(&coroutine_lock);
	if (thread->slot->batch_open)
		packed_switched(thread, ticks ? ticks : clock_ticks());
	direct_show(thread, RESTACK_SWITCHED);
	lock_release(&thread->lock);
}

void coroutines_release(struct thread *thread)
{
	lock_acquire(&coroutine_lock);
	displace_owner(thread->stack);
	lock_release(&coroutine_lock);
}

void coroutines_orphan(struct thread *thread)
{
	if (thread->gone || !thread->stack->owner)
		return;
	thread->stack->depth = thread_depth(thread);
	thread->stack->owner = NULL;
}
