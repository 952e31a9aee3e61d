/* SPDX-License-Identifier: MIT */
/* The table of stacks that are no thread's own, and a thread's move from one stack to another. */
#include "lib/preload/threads/coroutines.h"

#include "lib/preload/base/clock.h"
#include "lib/preload/base/pool.h"

#include <sys/resource.h>

/*
 * A stack that nobody announced is taken to reach this far from the first frame seen on it, and
 * to go on wherever a callee lies within this distance of its caller.
 */
#define GUESSED_REACH (8 << 10)
/* Beyond this many, a guessed stack is forgotten for each new one. */
#define GUESSED_MAX 4096

/* Written under the coroutine lock. */
struct coroutine {
	struct stack stack;
	struct thread *owner; /* that runs it now, or NULL */
	int32_t last_tid;
	struct coroutine *next_free;
};

struct lock coroutine_lock = { .rank = RANK_COROUTINES };
/* Sorted by address; no two overlap. */
static struct stack **table;
static size_t table_count, table_capacity, guessed_count, next_victim;
/* Never freed, so that a stale pointer still points at a stack. */
static struct coroutine *free_list;
static uint32_t last_id;

/* NULL for a thread's own stack. */
static struct coroutine *coroutine_of(const struct stack *stack)
{
	return stack->id ? CONTAINER_OF(stack, struct coroutine, stack) : NULL;
}

static struct thread *owner_of(const struct stack *stack)
{
	return stack->id ? coroutine_of(stack)->owner : NULL;
}

bool coroutines_stays_on_stack(const struct thread *thread, const struct op *op)
{
	const struct stack *stack = thread->shadow.stack;

	if (op->located)
		return true;
	if (!range_holds(stack->extent, op->sp))
		return false;
	/* A coroutine's stack may be an array in one of the thread's own frames. */
	return stack->id || !LOAD(table_count) ||
	       (thread->shadow.top > stack->frames ? op->sp <= thread->shadow.top->sp
						   : op->kind == OP_ENTER);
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

static const struct stack *listed_at(uintptr_t address)
{
	size_t index = search(address);

	return index < table_count && range_holds(table[index]->extent, address) ? table[index]
										 : NULL;
}

bool coroutines_share_stack(const struct thread *thread, uintptr_t a, uintptr_t b)
{
	struct range own = thread->shadow.own.extent;

	lock_acquire(&coroutine_lock);

	const struct stack *stack = listed_at(a);
	bool shared =
		stack == listed_at(b) && (stack || (range_holds(own, a) && range_holds(own, b)));

	lock_release(&coroutine_lock);
	return shared;
}

/* With the coroutine lock and the thread's lock held. */
static void detach(struct thread *thread)
{
	struct coroutine *coroutine = coroutine_of(thread->shadow.stack);

	thread->shadow.stack->depth = shadow_depth(&thread->shadow);
	if (!coroutine)
		return;
	coroutine->owner = NULL;
	coroutine->last_tid = thread->facts->tid;
}

/*
 * Takes a coroutine from the thread that we last saw running it. That thread has left it by a
 * switch that we did not see. Its next hook runs outside the extent that it expects, which is left
 * as it is, and so takes the general path and finds its gate closed.
 */
static void displace_owner(struct stack *stack)
{
	struct thread *owner = owner_of(stack);

	if (!owner)
		return;
	lock_acquire(&owner->lock);
	packed_flush(&owner->packer);
	direct_displace(&owner->direct);
	detach(owner);
	shadow_attach(&owner->shadow, &owner->shadow.own);
	lock_release(&owner->lock);
}

static void recycle(struct coroutine *coroutine)
{
	coroutine->next_free = free_list;
	free_list = coroutine;
}

static void remove_at(size_t index)
{
	struct stack *stack = table[index];

	displace_owner(stack);
	stack_deinit(stack);
	guessed_count -= stack->guessed;
	recycle(coroutine_of(stack));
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
	struct coroutine *coroutine = free_list ? free_list : pool_alloc(sizeof(*coroutine));

	if (!coroutine)
		return NULL;
	free_list = coroutine == free_list ? coroutine->next_free : NULL;
	*coroutine = (struct coroutine){
		.stack = { .id = ++last_id, .extent = extent, .guessed = guessed }
	};

	struct stack *stack = &coroutine->stack;

	if (!make_room() || !stack_init(stack)) {
		recycle(coroutine);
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
		if (table[i]->extent.size > extent.size && owner_of(table[i]) &&
		    !table[i]->guessed) {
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

		if (table[index]->guessed && !owner_of(table[index])) {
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
	struct stack *stack = thread->shadow.stack;

	if (above > 0 && end_of(table[above - 1]) > low)
		low = end_of(table[above - 1]);
	if (above < table_count && table[above] == stack && stack->guessed &&
	    thread->shadow.top->sp - sp < GUESSED_REACH) {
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
	struct range *extent = &thread->shadow.own.extent;
	uintptr_t high = extent->low + extent->size;
	struct rlimit limit;

	if (sp < extent->low && extent->low - sp < extent->size &&
	    thread->facts->tid == thread->facts->pid && getrlimit(RLIMIT_STACK, &limit) == 0 &&
	    limit.rlim_cur > high - sp)
		*extent = (struct range){ high - 2 * extent->size, 2 * extent->size };
	return range_holds(*extent, sp);
}

static struct stack *find(struct thread *thread, uintptr_t sp)
{
	const struct stack *own = &thread->shadow.own;
	uint32_t own_depth =
		thread->shadow.stack == own ? shadow_depth(&thread->shadow) : own->depth;
	size_t index = search(sp);
	bool listed = index < table_count && range_holds(table[index]->extent, sp);

	/* Whatever the table says, no array lives below the thread's innermost frame. */
	if (range_holds(own->extent, sp) && own_depth > 0 && sp <= own->frames[own_depth].sp)
		listed = false;
	if (listed)
		return table[index];
	return own_stack_holds(thread, sp) ? &thread->shadow.own : guess_stack(thread, sp);
}

void coroutines_switch(struct thread *thread, uintptr_t sp, uint64_t ticks)
{
	lock_acquire(&coroutine_lock);

	struct stack *stack = find(thread, sp);

	if (!stack || stack == thread->shadow.stack) {
		lock_release(&coroutine_lock);
		return;
	}

	struct coroutine *coroutine = coroutine_of(stack);

	/* A reader must get the coroutine's calls in order, from whichever thread. */
	if (owner_of(stack))
		displace_owner(stack);
	else if (coroutine && coroutine->last_tid && coroutine->last_tid != thread->facts->tid &&
		 thread->gate.encodings & ENCODING_PACKED)
		threads_flush(coroutine->last_tid);

	lock_acquire(&thread->lock);
	direct_hide(&thread->direct);
	detach(thread);
	if (coroutine)
		coroutine->owner = thread;
	shadow_attach(&thread->shadow, stack);
	lock_release(&coroutine_lock);
	if (thread->packer.open)
		packed_switched(&thread->packer, ticks ? ticks : clock_ticks());
	direct_show(&thread->direct, RESTACK_SWITCHED);
	lock_release(&thread->lock);
}

void coroutines_release(struct thread *thread)
{
	lock_acquire(&coroutine_lock);
	displace_owner(thread->shadow.stack);
	lock_release(&coroutine_lock);
}

void coroutines_orphan(struct thread *thread)
{
	if (!thread->gone && owner_of(thread->shadow.stack))
		detach(thread);
}
