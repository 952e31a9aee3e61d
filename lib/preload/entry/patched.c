// SPDX-License-Identifier: MIT
/*
 * The entries and returns of patched calls. This file is built to use no vector register, and all
 * that it calls runs through preserving_vectors().
 *
 * Such a call's frame has the address of its return address as its stack pointer. A function that
 * is reached by a tail call finds a stub there already, and gets a frame with the same pointer. One
 * return then closes them all.
 */
#include "lib/preload/entry/patched.h"

#ifdef __x86_64__

#include "lib/format/patch.h"
#include "lib/preload/calls/calls.h"
#include "lib/preload/calls/values.h"
#include "lib/preload/entry/fast.h"
#include "lib/preload/entry/slow.h"
#include "lib/preload/patch/capture.h"
#include "lib/preload/patch/stubs.h"
#include "lib/preload/process/caller.h"
#include "lib/preload/session/muted.h"

static void drain(void *unused, const void *vectors)
{
	(void) unused, (void) vectors;
	entry_drain();
}

static void drain_deferred(void)
{
	preserving_vectors(drain, NULL);
}

struct entry {
	struct patched_call *call;
	const struct site *site;
	bool has_new_stub;
};

static uintptr_t sp_of(const struct patched_call *call)
{
	return (uintptr_t) &call->return_address;
}

/* From now on, the site's own code counts the calls. */
static void pass_on_muting(const struct site *site)
{
	uint32_t number = muted_find(site->function);

	if (number != NOT_MUTED && !LOAD(*site->tally))
		STORE(*site->tally,
		      ((int64_t) number - TALLIES_MAX) * (int64_t) sizeof(struct tally));
}

static void submit_entry(struct entry *entry, const struct op_values *values)
{
	uintptr_t found = entry->call->return_address;
	uintptr_t stub = is_stub(found) ? found : stub_find(found);

	if (!stub && !(stub = stub_claim(found))) {
		process_add_dropped();
		return;
	}
	STORE(entry->call->return_address, stub);

	bool has_frame = entry_submit(&(struct op){
		.kind = OP_ENTER,
		.way_in = is_stub(found) ? WAY_TAIL_CALL : WAY_CALL,
		.function = entry->site->function,
		.call_site = stub_caller(stub),
		.sp = sp_of(entry->call),
		.hook_return = stub,
		.values = values,
	});

	entry->has_new_stub = has_frame && !is_stub(found);
	if (!has_frame)
		STORE(entry->call->return_address, found);
	if (!has_frame && config.light)
		pass_on_muting(entry->site);
}

static void enter_slowly(void *entry, const void *vectors)
{
	(void) vectors;
	submit_entry(entry, NULL);
}

static void read_vectors(struct registers *registers, const void *area, size_t count)
{
	const struct vector_area *saved = area;
	/* XSAVE leaves out registers that have never been used. */
	bool is_written =
		vector_saving.instruction == SAVE_FXSAVE || saved->components & COMPONENT_SSE;

	for (size_t i = 0; i < count; i++)
		registers->vectors[i] = is_written ? saved->xmm[i][0] : 0;
}

/* The arguments are read before the clock is, so the time for that is not the function's. */
static void enter_with_arguments(void *data, const void *vectors)
{
	struct entry *entry = data;
	const struct patched_call *call = entry->call;
	bool is_idle = LOAD(own_gate->mode) != MODE_CLOSED && !own_gate->encodings;
	struct registers registers;
	struct op_values values;

	registers.integers[0] = call->rdi;
	registers.integers[1] = call->rsi;
	registers.integers[2] = call->rdx;
	registers.integers[3] = call->rcx;
	registers.integers[4] = call->r8;
	registers.integers[5] = call->r9;
	registers.sp = sp_of(call);
	read_vectors(&registers, vectors, VECTOR_ARGUMENTS);
	values.signature = entry->site->signature;
	values.size =
		capture_arguments(values.signature, is_idle ? NULL : &registers, values.arguments)
			.size;
	submit_entry(entry, &values);
}

static void submit_return(const struct patched_call *call, const struct op_values *values)
{
	struct thread *thread = caller_thread();
	uintptr_t found = call->return_address;

	if (thread)
		calls_submit(thread,
			     &(struct op){ .kind = OP_RETURN,
					   .sp = sp_of(call),
					   .call_site = is_stub(found) ? stub_caller(found) : found,
					   .values = values });
}

static void return_without_result(void *call, const void *vectors)
{
	(void) vectors;
	submit_return(call, NULL);
}

static void return_with_result(void *data, const void *vectors)
{
	const struct patched_call *call = data;
	struct op_values values;

	values.signature = NULL;
	values.size = sizeof(values.returned);
	values.returned.integers[0] = call->rax;
	values.returned.integers[1] = call->rdx;
	read_vectors(&values.returned, vectors, 1);
	submit_return(call, &values);
}

/* The calls that have jumped to this function end here, as their stub is given up. */
static void reveal_caller(struct patched_call *call)
{
	uintptr_t stub = call->return_address;

	if (!is_stub(stub))
		return;
	preserving_vectors(return_without_result, call);
	call->return_address = stub_caller(stub);
}

/* Closes the top frame. Only a gate with a thread behind it has a mode other than MODE_CLOSED. */
static ALWAYS_INLINE bool exited(struct thread *thread, uint32_t mode, enum path path, uintptr_t sp)
{
	const struct frame *top = thread->shadow.top;

	if (unlikely(LOAD(thread->gate.busy) || top->sp != sp))
		return false;
	if (unlikely(!try_exit(thread, mode, path, top->function, 0, sp))) {
		unmark(thread, path);
		return false;
	}
	finish(thread, mode, path);
	return true;
}

static bool exited_otherwise(struct thread *thread, uint32_t mode, uintptr_t sp)
{
	if (mode == MODE_CLOSED)
		return false;

	uint32_t way = consult_filters(thread, mode, frame_function(thread->shadow.top), sp, false);

	return (way == MODE_TIMED && exited(thread, mode, PATH_TIMED, sp)) ||
	       (way == MODE_PACKED && exited(thread, mode, PATH_SHORT_RECORD, sp)) ||
	       (way == MODE_WEIGHED && exited(thread, mode, PATH_WEIGHED, sp)) ||
	       (way == MODE_IDLE && exited(thread, mode, PATH_STACK_ONLY, sp));
}

static NOINLINE void return_otherwise(struct patched_call *call)
{
	do {
		if (!exited_otherwise(thread_behind_gate(), LOAD(own_gate->mode), sp_of(call))) {
			preserving_vectors(
				config.has_args ? return_with_result : return_without_result, call);
			return;
		}
	} while (thread_behind_gate()->shadow.top->sp == sp_of(call));
}

static void patched_return(struct patched_call *call)
{
	struct thread *thread = thread_behind_gate();

	if (unlikely(LOAD(own_gate->mode) != MODE_PACKED ||
		     !exited(thread, MODE_PACKED, PATH_SHORT_RECORD, sp_of(call)) ||
		     thread->shadow.top->sp == sp_of(call)))
		return_otherwise(call);
}

/* Whether no frame is to be closed before a call at SP. */
static ALWAYS_INLINE bool follows_top(const struct shadow *shadow, uintptr_t sp, bool by_tail_call)
{
	if (by_tail_call)
		return !shadow_is_full_of_tail_calls(shadow, sp);
	return sp < shadow->top->sp && !shadow_lost_stub(shadow, shadow->top, sp);
}

static ALWAYS_INLINE bool entered_by(enum path path, struct thread *thread, uint32_t mode,
				     struct patched_call *call, uintptr_t function)
{
	uintptr_t found = call->return_address, sp = sp_of(call);
	bool by_tail_call = is_stub(found);
	uintptr_t stub = by_tail_call ? found : stub_find(found);

	if (unlikely(!stub || !follows_top(&thread->shadow, sp, by_tail_call)))
		return false;
	/* Before the frame is there, or a signal handler's call could take it for a dead one. */
	STORE(call->return_address, stub);
	if (likely(entered(thread, mode, path, function, by_tail_call ? stub_caller(stub) : found,
			   sp, stub)))
		return true;
	STORE(call->return_address, found);
	return false;
}

static NOINLINE bool enter_otherwise(struct patched_call *call, const struct site *site)
{
	struct thread *thread = thread_behind_gate();
	uint32_t mode = LOAD(own_gate->mode);
	bool by_tail_call = is_stub(call->return_address);
	struct entry entry = { call, site, false };

	if (site->kind == SITE_REVEAL) {
		reveal_caller(call);
		return false;
	}

	uint32_t way = consult_filters(thread, mode, site->function, sp_of(call), true);

	if (way == MODE_CLOSED || own_gate == &gate_inert)
		return false;
	if ((way == MODE_TIMED && entered_by(PATH_TIMED, thread, mode, call, site->function)) ||
	    (way == MODE_PACKED &&
	     entered_by(PATH_ANY_RECORD, thread, mode, call, site->function)) ||
	    (way == MODE_WEIGHED && entered_by(PATH_WEIGHED, thread, mode, call, site->function)) ||
	    (way == MODE_IDLE && entered_by(PATH_STACK_ONLY, thread, mode, call, site->function)))
		return !by_tail_call;
	preserving_vectors(site->signature ? enter_with_arguments : enter_slowly, &entry);
	return entry.has_new_stub;
}

static bool patched_enter(struct patched_call *call)
{
	const struct site *site = call->site;
	bool by_tail_call = is_stub(call->return_address);

	call->body = site->body;
	if (likely(LOAD(own_gate->mode) == MODE_PACKED && site->kind == SITE_TRACED &&
		   entered_by(PATH_SHORT_RECORD, thread_behind_gate(), MODE_PACKED, call,
			      site->function)))
		return !by_tail_call;
	return enter_otherwise(call, site);
}

/* Where --args alone is the cause of MODE_NAMED, a site or a frame tells all without a lookup. */
#define MODE_BESIDE_VALUES (MODE_PACKED | MODE_NAMED)

static ALWAYS_INLINE bool is_beside_values(void)
{
	return LOAD(own_gate->mode) == MODE_BESIDE_VALUES && !LOAD(config.pattern_count);
}

static bool enter_beside_values(struct patched_call *call)
{
	const struct site *site = call->site;
	bool by_tail_call = is_stub(call->return_address);

	call->body = site->body;
	if (likely(is_beside_values() && site->kind == SITE_TRACED && !site->signature &&
		   entered_by(PATH_SHORT_RECORD, thread_behind_gate(), MODE_BESIDE_VALUES, call,
			      site->function)))
		return !by_tail_call;
	return enter_otherwise(call, site);
}

static void return_beside_values(struct patched_call *call)
{
	struct thread *thread = thread_behind_gate();

	if (unlikely(!is_beside_values() || frame_signature(thread->shadow.top) ||
		     !exited(thread, MODE_BESIDE_VALUES, PATH_SHORT_RECORD, sp_of(call)) ||
		     thread->shadow.top->sp == sp_of(call)))
		return_otherwise(call);
}

void patched_init(void)
{
	thunk_handlers = config.has_args ? (struct thunk_handlers){ enter_beside_values,
								    return_beside_values }
					 : (struct thunk_handlers){ patched_enter, patched_return };
}

#else

void patched_init(void)
{
}

#endif
