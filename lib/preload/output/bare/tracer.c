/* SPDX-License-Identifier: MIT */
/*
 * No tracer in the process, for the build that `record` preloads: it has no thread, no descriptor
 * and no library beside libc. Since it never asks for direct events, none of direct.h has work.
 */
#include "lib/preload/output/tracer.h"

#include "lib/preload/output/direct.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct demand tracer_demand(void)
{
	return (struct demand){ 0, 0 };
}

bool tracer_wants(enum event_id id)
{
	return false;
}

void tracer_emit(enum event_id id, const void *fields)
{
}

void tracer_admit_sessions(void)
{
}

void tracer_init(void (*review)(enum occasion occasion))
{
}

void tracer_before_providers(void)
{
}

void tracer_start(void)
{
}

void tracer_note_loading(void)
{
}

void tracer_note_modules_changed(void)
{
}

void tracer_note_thread(void)
{
}

size_t tracer_stack_share(void)
{
	return 0;
}

bool tracer_claims_thread(uintptr_t routine)
{
	return false;
}

void tracer_expect_fork(void)
{
}

void tracer_before_fork(void)
{
}

void tracer_after_fork_in_parent(void)
{
}

void tracer_after_fork_in_child(bool had_threads)
{
}

void direct_emit_plainly(struct direct *direct, enum op_kind kind, uintptr_t function,
			 uintptr_t call_site)
{
}

void direct_emit(struct direct *direct, enum op_kind kind, uintptr_t function, uintptr_t call_site)
{
}

void direct_emit_values(struct direct *direct, enum op_kind kind, uintptr_t function,
			struct captured_list values)
{
}

bool direct_emit_nested(struct direct *direct, const struct op *op)
{
	return false;
}

void direct_review(struct direct *direct)
{
}

void direct_hide(struct direct *direct)
{
}

void direct_show(struct direct *direct, enum restack_reason reason)
{
}

void direct_displace(struct direct *direct)
{
}

void direct_await(const struct direct *direct, uint64_t deadline_ns)
{
}

void direct_forget(struct direct *direct)
{
}
