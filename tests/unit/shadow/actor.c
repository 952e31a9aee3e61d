/* SPDX-License-Identifier: MIT */
/* Acts out what compiled code, libc and the unwinder do, on stacks that are plain arrays. */
#include "tests/unit/shadow/actor.h"

#include "lib/preload/calls/landing.h"
#include "tests/unit/shadow/host.h"
#include "tests/unit/shadow/machine.h"

#include <ucontext.h>

/* Few, so that recursion is common. */
#define FUNCTIONS 6
#define SITES 4
#define CODE_START 0x400000
/* Between a stack's end and its first frame. */
#define STACK_MARGIN 64

void __cyg_profile_func_enter(void *function, void *call_site);
void __cyg_profile_func_exit(void *function, void *call_site);
void *before___sigsetjmp(struct __jmp_buf_tag *buffer, int saves_mask, uintptr_t sp);
void *before_longjmp(struct __jmp_buf_tag *buffer);
void *before_makecontext(ucontext_t *context);
void *before_swapcontext(ucontext_t *saved, const ucontext_t *target);

struct actor actor;

static struct level *running(void)
{
	return &actor.levels[actor.level];
}

static struct activation *top(void)
{
	return actor_at(actor_depth());
}

static bool is_inlined(const struct activation *activation)
{
	return activation->sp == activation->caller_sp;
}

static uintptr_t suspended_sp(const struct machine_stack *stack)
{
	const GPtrArray *open = stack->open;

	return open->len ? ((struct activation *) open->pdata[open->len - 1])->sp
			 : stack->memory.low + stack->memory.size - STACK_MARGIN;
}

static uintptr_t present_sp(void)
{
	return actor.level && !actor_in_call() ? running()->base_sp : suspended_sp(actor.stack);
}

static void run_at(uintptr_t sp)
{
	running()->sp = machine.sp = sp;
}

/*
 * The distances between the program's functions need every size of record. A handler's calls may
 * come out late, so each has a function of its own to be known by.
 */
static uintptr_t pick_function(void)
{
	static uintptr_t handler_calls;

	if (actor.level > 0)
		return ((uintptr_t) actor.level << LEVEL_SHIFT) + 0x100 * handler_calls++;
	return CODE_START + ((uintptr_t) 0x100 << 5 * pick(FUNCTIONS));
}

/* Each function of a frame calls its hook from another place in the code. */
static uintptr_t place_of_inlined_hook(void)
{
	return top()->hook_return + 8;
}

static void enter(size_t frame_size, uintptr_t call_site)
{
	struct activation *activation = g_new0(struct activation, 1);
	struct call *call = g_new(struct call, 1);

	*call = (struct call){ .function = pick_function(),
			       .stack = actor.stack->id,
			       .caller = actor_in_call() ? top()->call : NULL,
			       .entry.from = machine.ticks };
	activation->call = call;
	activation->caller_sp = present_sp();
	activation->sp = activation->caller_sp - frame_size;
	activation->call_site = frame_size ? call_site : top()->call_site;
	activation->hook_return = frame_size ? call->function + 8 : place_of_inlined_hook();
	if (frame_size)
		((uintptr_t *) activation->caller_sp)[-1] = call_site;
	if (actor_depth() < actor.shown_depth)
		g_ptr_array_add(actor.model.calls[actor.level], call);
	else
		actor.hidden_calls++;
	g_ptr_array_add(actor.stack->open, activation);

	run_at(activation->sp);
	machine.return_address = activation->hook_return;
	running()->in_hook = call;
	__cyg_profile_func_enter((void *) call->function, (void *) activation->call_site);
	running()->in_hook = NULL;
	call->entry.to = machine.ticks;
}

void actor_call(size_t frame_size)
{
	enter(frame_size, (actor_in_call() ? top()->hook_return : CODE_START) + 1 + pick(SITES));
}

static struct call *pop(enum ending ending)
{
	struct call *call = top()->call;

	call->ending = ending;
	call->exit = (struct period){ machine.ticks, machine.ticks };
	g_ptr_array_set_size(actor.stack->open, (gint) actor_depth() - 1);
	return call;
}

static void unwind_to(guint depth)
{
	while (actor_depth() > depth)
		pop(UNWOUND);
}

static void leave(enum ending ending, uintptr_t sp)
{
	uintptr_t call_site = top()->call_site;
	struct call *call = pop(ending);

	run_at(sp);
	running()->in_hook = call;
	__cyg_profile_func_exit((void *) call->function, (void *) call_site);
	running()->in_hook = NULL;
	call->exit.to = machine.ticks;
}

void actor_return(void)
{
	/* A compiler may take the frame down first, and jump to the hook. */
	leave(RETURNED, one_in(4) ? top()->caller_sp : top()->sp);
}

void actor_setjmp(bool saves_mask)
{
	top()->is_jump_target = false;
	run_at(top()->sp);
	before___sigsetjmp(top()->buffer, saves_mask, top()->sp);
	top()->is_jump_target = true;
	host.has_saved_mask |= saves_mask && actor.level == 0;
}

/* The hook never finishes, so the trace may or may not have what it was about to record. */
static void abandon_hook(struct level *level)
{
	struct call *call = g_steal_pointer(&level->in_hook);

	if (call && call->entry.to) {
		call->ending = RETURNED_OR_UNWOUND;
		call->exit.to = machine.ticks;
	} else if (call) {
		call->optional = true;
		call->entry.to = machine.ticks;
	}
}

void actor_longjmp(guint depth)
{
	struct activation *target = actor_at(depth);
	unsigned int level = level_of(target->call->function);

	run_at(present_sp());
	unwind_to(depth);
	machine.target_sp = target->sp;
	before_longjmp(target->buffer);
	if (level == actor.level)
		return;
	while (actor.level > level)
		abandon_hook(&actor.levels[--actor.level]);
	longjmp(running()->resume, 1);
}

void actor_jump_unseen(guint depth)
{
	static uintptr_t new_site = CODE_START / 2;
	uintptr_t room = actor_at(depth)->sp - top()->sp;
	bool recursive = false;

	/* The library knows a dead frame by its lower stack pointer, or by another's exit. */
	if (room < 32 || is_inlined(actor_at(depth + 1)))
		return;
	for (guint dead = depth + 1; dead <= actor_depth(); dead++)
		recursive |= actor_at(dead)->call->function == actor_at(depth)->call->function;
	unwind_to(depth);
	if (!recursive && one_in(2))
		actor_return();
	else
		enter(16 + 16 * pick(MIN(room, FRAME_MAX) / 16 - 1), new_site++);
}

/* The depth of the function that the call at DEPTH was inlined into, or else DEPTH. */
static guint frame_owner(guint depth)
{
	while (is_inlined(actor_at(depth)))
		depth--;
	return depth;
}

static void run_destructor(void)
{
	actor_call(32);
	actor_return();
}

static void catch_at(uintptr_t sp)
{
	run_at(sp);
	landing_catch(host.thread, sp);
}

/* gcc gives every function a cleanup that calls its exit hook. */
void actor_throw_gcc(guint depth)
{
	for (;;) {
		uintptr_t sp = top()->sp;

		run_at(sp - FRAME_MAX);
		landing_arrive(host.thread, &(struct landing){ .sp = sp });
		while (actor_depth() > depth && top()->sp == sp) {
			if (one_in(3))
				run_destructor();
			leave(UNWOUND, sp);
		}
		if (actor_at(depth)->sp == sp) {
			catch_at(sp);
			return;
		}
	}
}

enum landing_pad {
	PAD_NONE,
	PAD_CATCH,
	PAD_CLEANUP_THEN_CATCH,
};

/* Numbers take two bytes here, which LEB128 allows of small ones too. */
static void put_number(GByteArray *table, size_t number)
{
	g_byte_array_append(table, (uint8_t[]){ (number & 0x7f) | 0x80, number >> 7 }, 2);
}

static void put_site(GByteArray *table, size_t offset, enum landing_pad pad)
{
	put_number(table, offset);
	put_number(table, 1);
	put_number(table, pad);
	put_number(table, pad != PAD_NONE);
}

/*
 * The exception table of the innermost function, which has a try block in the call at DEPTH: a call
 * site for each entry hook, then one for the throw, and one catch clause.
 */
static GByteArray *exception_table(guint depth, const struct landing *landing, enum landing_pad pad)
{
	guint owner = frame_owner(depth);
	GByteArray *table = g_byte_array_new();

	g_byte_array_append(table, (uint8_t[]){ 0xff, 0xff, 0x01 }, 3);
	put_number(table, 8 * (actor_depth() - owner + 2));
	for (guint i = owner; i <= actor_depth(); i++)
		put_site(table, actor_at(i)->hook_return - 1 - landing->function,
			 i > depth ? PAD_CATCH : PAD_NONE);
	put_site(table, landing->thrown_at - 1 - landing->function, pad);
	return g_byte_array_append(table, (uint8_t[]){ landing->selector, 0 }, 2);
}

/* clang calls no exit hook, and the exception stops only where there is something to do. */
void actor_throw_clang(guint depth)
{
	uintptr_t unwinder_sp = top()->sp - FRAME_MAX, sp = actor_at(depth)->sp;

	while (top()->sp != sp)
		pop(UNWOUND);

	bool cleans_up = one_in(2);
	struct landing landing = { .sp = sp,
				   .function = actor_at(frame_owner(depth))->hook_return - 1,
				   .thrown_at = top()->hook_return + 4,
				   .selector = 1 };
	g_autoptr(GByteArray) table =
		exception_table(depth, &landing, cleans_up ? PAD_CLEANUP_THEN_CATCH : PAD_CATCH);

	landing.table = table->data;
	if (!cleans_up)
		unwind_to(depth);
	run_at(unwinder_sp);
	landing_arrive(host.thread, &landing);
	if (cleans_up)
		run_destructor();
	unwind_to(depth);
	catch_at(sp);
}

void actor_makecontext(struct machine_stack *stack)
{
	ucontext_t context = { .uc_stack = { .ss_sp = (void *) stack->memory.low,
					     .ss_size = stack->memory.size } };

	g_ptr_array_set_size(stack->open, 0);
	stack->id = ++actor.last_stack_id;
	run_at(present_sp());
	before_makecontext(&context);
}

void actor_switch(struct machine_stack *stack, bool seen)
{
	static ucontext_t saved, target;

	run_at(present_sp());
	machine.target_sp = suspended_sp(stack);
	if (seen)
		before_swapcontext(&saved, &target);
	actor.stack = stack;
	run_at(present_sp());
}
