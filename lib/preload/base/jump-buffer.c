/* SPDX-License-Identifier: MIT */
/*
 * glibc scrambles a saved stack pointer with a secret, and may then rotate it. Where the secret is
 * and whether it rotates differ by release and processor, so two known pointers are saved to see.
 */
#include "lib/preload/base/arch.h"

/* Below the frames of jump_buffer_learn() and what it calls. */
#define PROBE_DISTANCE 2048

static bool known;
static unsigned int rotation;
static uintptr_t secret;

static uintptr_t rotate_back(uintptr_t word)
{
	return word >> rotation | word << (-rotation & 63);
}

static uintptr_t saved_at(void *libc_setjmp, uintptr_t sp)
{
	jmp_buf buffer;

	call_on_stack(libc_setjmp, buffer, (void *) sp);
	return (uintptr_t) buffer->__jmpbuf[JUMP_BUFFER_SP];
}

NOINLINE void jump_buffer_learn(void *libc_setjmp)
{
	uintptr_t sp = (CALLER_SP() - PROBE_DISTANCE) & ~(uintptr_t) 31;
	uintptr_t first = saved_at(libc_setjmp, sp), second = saved_at(libc_setjmp, sp + 16);

	if (__builtin_popcountl(first ^ second) != 1)
		return;
	rotation = (unsigned int) (__builtin_ctzl(first ^ second) - __builtin_ctzl(16)) & 63;
	secret = rotate_back(first) ^ sp;
	known = true;
}

uintptr_t jump_buffer_sp(const struct __jmp_buf_tag *buffer)
{
	return known ? rotate_back((uintptr_t) buffer->__jmpbuf[JUMP_BUFFER_SP]) ^ secret : 0;
}
