/* SPDX-License-Identifier: MIT */
/* Chooses how a program is traced, what it does next, and when a signal comes. */
#include "tests/unit/shadow/program.h"

#include "lib/preload/calls/calls.h"
#include "tests/unit/shadow/actor.h"
#include "tests/unit/shadow/host.h"
#include "tests/unit/shadow/machine.h"

#define STEPS 3000
/* Handlers add tens of steps to each. */
#define STEPS_WITH_SIGNALS 300
#define HANDLER_STEPS 8
#define STACK_SIZE ((size_t) 1 << 20)
/* The library guesses that an unknown stack holds this many frames, and follows it further only
 * while the thread is on it. */
#define GUESSED_DEPTH 14
#define MIN_DURATION_TICKS 2000
/* A hook starts again after a signal, so it would never end if they kept coming. */
#define SIGNALS_PER_STEP 2
/* No step passes nearly as many places where it could be interrupted. */
#define PLACES_PER_STEP_MAX 10000000

static struct {
	unsigned int features;
	uint32_t encodings;
	uint32_t usual_depth, signal_rarity;
	struct range signal_stack;
	unsigned int signals_left[LEVELS];
	unsigned long places;
	bool must_finish; /* it is in the unwinder or makecontext(), which no handler may jump out
			     of */
	bool switched_unseen; /* and has called no hook since */
} program;

static bool has(enum feature feature)
{
	return program.features & feature;
}

static void call_something(void)
{
	bool may_inline = actor_in_call() && !actor_at(actor_depth())->forbids_inlining;

	actor_call(may_inline && one_in(4) ? 0 : 16 + 16 * pick(FRAME_MAX / 16));
}

/* Usually near the innermost call. */
static guint pick_depth(guint floor)
{
	guint choices = actor_depth() - floor;

	return actor_depth() - pick(one_in(has(DEEP) ? 100 : 4) ? choices : MIN(choices, 4));
}

/*
 * Around a signal or an unseen switch, setjmp may not learn its depth. A longjmp to it would then
 * leave open the calls that were inlined since.
 */
static void set_jump_target(void)
{
	actor_at(actor_depth())->forbids_inlining = has(SIGNALS) || program.switched_unseen;
	actor_setjmp(has(SIGNALS));
}

static void jump(void)
{
	guint floor = program.must_finish ? actor.levels[actor.level].floor : 0;
	guint depth = actor_depth() > floor ? pick_depth(floor) : 0;

	while (depth > floor && !actor_at(depth)->is_jump_target)
		depth--;
	if (depth > floor && (!has(DEEP) || actor_depth() - depth < 8 || one_in(8)))
		actor_longjmp(depth);
}

static void throw_exception(void)
{
	guint depth = pick_depth(0);

	program.must_finish = true;
	if (one_in(2))
		actor_throw_gcc(depth);
	else
		actor_throw_clang(depth);
	program.must_finish = false;
}

static void switch_stack(void)
{
	struct machine_stack *stack = &actor.stacks[pick(STACKS)];
	bool is_new = stack != actor.stacks && !stack->id;

	if (stack == actor.stack)
		return;
	if (!has(UNSEEN_STACKS) && stack != actor.stacks && (is_new || one_in(10))) {
		program.must_finish = true;
		actor_makecontext(stack);
		program.must_finish = false;
	} else if (is_new) {
		stack->id = ++actor.last_stack_id;
	}
	program.switched_unseen =
		one_in(4) && (!has(UNSEEN_STACKS) || stack->open->len < GUESSED_DEPTH);
	actor_switch(stack, !program.switched_unseen);
	if (is_new)
		call_something();
}

static void call_or_return(void)
{
	program.switched_unseen = false;
	if (actor_in_call() && pick(10) < (actor_depth() < program.usual_depth ? 2 : 6))
		actor_return();
	else
		call_something();
}

static void act(void)
{
	uint32_t choice = pick(40);
	/* Past the depth limit the library only counts calls, and cannot tell where a jump ends. */
	bool is_followed = actor_in_call() && actor_depth() < MACHINE_DEPTH_LIMIT;

	if (choice < 4 && has(JUMPS) && is_followed)
		set_jump_target();
	else if (choice >= 4 && choice < 6 && has(JUMPS))
		jump();
	else if (choice == 6 && has(UNSEEN_JUMPS) && is_followed)
		actor_jump_unseen(pick_depth(0));
	else if (choice == 7 && has(EXCEPTIONS) && is_followed && actor.level == 0)
		throw_exception();
	else if (choice >= 8 && choice < 11 && has(COROUTINES) && actor.level == 0)
		switch_stack();
	else
		call_or_return();
}

static void step(void (*action)(void))
{
	/* Mostly short, but for some the ticks need a longer record, or the batch is too old. */
	machine.ticks += 1 + pick(one_in(8) ? 1u << (one_in(50) ? 27 : pick(18)) : 20);
	program.signals_left[actor.level] = SIGNALS_PER_STEP;
	program.places = 0;
	if (setjmp(actor.levels[actor.level].resume) == 0)
		action();
}

static bool is_simulated(uintptr_t sp)
{
	for (size_t i = 0; i < STACKS; i++)
		if (range_holds(actor.stacks[i].memory, sp))
			return true;
	return range_holds(program.signal_stack, sp);
}

static void run_handler(void)
{
	struct machine interrupted = machine;
	uintptr_t sp = actor.levels[actor.level].sp;
	struct gate *gate = &host.thread->gate;
	struct level *handler = &actor.levels[++actor.level];

	/* Outside the two hooks, the library takes its busy mark from the real stack. */
	if (gate->busy && !is_simulated(gate->busy))
		gate->busy = sp - 128;
	if (has(SIGNAL_STACK) && !range_holds(program.signal_stack, sp) && !one_in(4))
		sp = program.signal_stack.low + program.signal_stack.size;
	handler->base_sp = sp - SIGNAL_FRAME_SIZE;
	handler->floor = actor_depth();
	for (uint32_t steps = 1 + pick(HANDLER_STEPS); steps > 0; steps--)
		step(act);
	while (actor_in_call())
		step(actor_return);
	actor.level--;
	interrupted.ticks = machine.ticks;
	machine = interrupted;
}

/*
 * A known limit: the library misses a jump from a hook on the signal stack to another stack than
 * the one that it last saw in use. That takes two handlers, one inside the other, during a switch.
 */
static bool may_nest(void)
{
	return actor.level + 1 < (has(SIGNAL_STACK) && has(JUMPS) && has(COROUTINES) ? 2 : LEVELS);
}

static void interrupt(void)
{
	CHECK(++program.places < PLACES_PER_STEP_MAX, "the library does not return");
	if (!has(SIGNALS) || !one_in(program.signal_rarity))
		return;
	/* Under a duration filter, other threads leave the batch alone while a hook runs. */
	if (one_in(8) && !has(MIN_DURATION)) {
		host_flush();
	} else if (may_nest() && program.signals_left[actor.level]) {
		program.signals_left[actor.level]--;
		run_handler();
	}
}

/* The thread may be on another stack by now, if it has called no hook since it switched. */
static void check_dump(void)
{
	const struct dump *dump = host_dump();
	const struct machine_stack *stack = actor.stacks;

	while (stack < actor.stacks + STACKS && stack->id != dump->stack)
		stack++;
	CHECK(stack < actor.stacks + STACKS, "a dump is of stack %u, which is gone", dump->stack);

	guint depth = MIN(stack->open->len, actor.shown_depth);

	CHECK(dump->frames->len == depth, "a dump has %u frames, not %u", dump->frames->len, depth);
	for (guint i = 0; i < depth; i++)
		CHECK(g_array_index(dump->frames, uint64_t, i) ==
			      ((struct activation *) stack->open->pdata[i])->call->function,
		      "a dump has another function at depth %u", i + 1);
}

static void play(uint32_t steps)
{
	for (uint32_t i = 0; i < steps; i++) {
		if (one_in(has(DEEP) ? 2000 : 100))
			program.usual_depth =
				has(DEEP) ? MACHINE_DEPTH_LIMIT + 8 - pick(16) : pick(40);
		machine.interrupt = interrupt;
		step(act);
		machine.interrupt = NULL;
		CHECK(!host.thread->gate.busy, "the thread is still marked as in a hook");
		CHECK(!host.thread->gate.encodings || !host.thread->deferred.count,
		      "a handler's calls still wait after the hook");
		if (one_in(50))
			check_dump();
	}
	/* With no session, a handler's calls may still wait for the next hook. */
	calls_sync(host.thread, 0);
	check_dump();
}

static void start_session(void)
{
	for (size_t level = 0; level < LEVELS; level++)
		g_ptr_array_set_size(actor.model.calls[level], 0);
	for (const struct machine_stack *stack = actor.stacks; stack < actor.stacks + STACKS;
	     stack++)
		for (guint i = 0; i < MIN(stack->open->len, actor.shown_depth); i++)
			g_ptr_array_add(actor.model.inherited,
					((struct activation *) stack->open->pdata[i])->call);
	actor.hidden_calls = 0;
	host_start_session(program.encodings);
}

/* The stacks lie in any order, since the library compares stack pointers. */
static void lay_out_stacks(void)
{
	uintptr_t memory = (uintptr_t) g_malloc0((STACKS + 1) * STACK_SIZE);
	struct range places[STACKS + 1];

	for (uint32_t i = 0; i <= STACKS; i++) {
		uint32_t other = pick(i + 1);

		if (other != i)
			places[i] = places[other];
		places[other] = (struct range){ memory + i * STACK_SIZE, STACK_SIZE };
	}
	for (size_t i = 0; i < STACKS; i++)
		actor.stacks[i] = (struct machine_stack){ places[i], 0,
							  g_ptr_array_new_with_free_func(g_free) };
	actor.stack = actor.stacks;
	if (has(SIGNAL_STACK))
		program.signal_stack = places[STACKS];
}

static void set_up(void)
{
	static const uint32_t encodings[] = { ENCODING_PACKED, ENCODING_PACKED, ENCODING_DIRECT,
					      ENCODING_PACKED | ENCODING_DIRECT };

	program.encodings = has(MIN_DURATION) ? ENCODING_PACKED : encodings[pick(4)];
	program.usual_depth = has(DEEP) ? MACHINE_DEPTH_LIMIT : 10;
	program.signal_rarity = 30 << pick(4);
	config.batch_size = 2048 << pick(3);
	config.max_depth = has(MAX_DEPTH) ? 1 + pick(20) : UINT32_MAX;
	config.max_depth_text = has(MAX_DEPTH) ? "set" : NULL;
	config.min_duration_ns = has(MIN_DURATION) ? MIN_DURATION_TICKS : 0;
	actor.shown_depth = MIN(config.max_depth, MACHINE_DEPTH_LIMIT);
	for (size_t level = 0; level < LEVELS; level++)
		actor.model.calls[level] = g_ptr_array_new();
	actor.model.inherited = g_ptr_array_new();
	lay_out_stacks();
	host_init(actor.stack->memory, program.signal_stack, !one_in(6));
}

static void excuse_short_calls(void)
{
	for (size_t level = 0; level < LEVELS; level++) {
		for (guint i = 0; i < actor.model.calls[level]->len; i++) {
			struct call *call = actor.model.calls[level]->pdata[i];

			call->optional |= call->ending != STILL_OPEN &&
					  call->exit.from < call->entry.to + MIN_DURATION_TICKS;
		}
	}
}

void program_run(unsigned int features, uint32_t seed)
{
	uint32_t steps = features & SIGNALS ? STEPS_WITH_SIGNALS : STEPS;

	program.features = features;
	actor.random = g_rand_new_with_seed(seed);
	set_up();
	if (one_in(2))
		play(steps / 4);
	start_session();
	play(steps);
	host_finish();

	if (has(MIN_DURATION))
		excuse_short_calls();
	if (program.encodings & ENCODING_PACKED)
		trace_check(&host.packed, &actor.model);
	if (program.encodings & ENCODING_DIRECT)
		trace_check(&host.direct, &actor.model);
	CHECK(host.dropped == (has(MAX_DEPTH) ? 0 : actor.hidden_calls),
	      "%" G_GUINT64_FORMAT " calls are counted as dropped", host.dropped);
}
