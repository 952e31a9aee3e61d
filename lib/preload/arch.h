/* SPDX-License-Identifier: MIT */
/* What depends on the processor, and on how glibc saves its registers there. */
#pragma once

#include "lib/preload/base.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <ucontext.h>

/* Calls FUNCTION with the stack pointer at TOP, which is aligned to 16 bytes. */
void call_on_stack(void (*function)(void *), void *argument, void *top);

#if defined(__x86_64__)

/* The caller's stack pointer just before it called this function. */
#define CALLER_SP() ((uintptr_t) __builtin_dwarf_cfa())

static inline uintptr_t context_sp(const ucontext_t *context)
{
	return (uintptr_t) context->uc_mcontext.gregs[REG_RSP];
}

/* glibc scrambles the saved pointer with a secret from the thread's control block. */
static inline uintptr_t jump_buffer_sp(const struct __jmp_buf_tag *buffer)
{
	uintptr_t saved = (uintptr_t) buffer->__jmpbuf[6], secret;

	__asm__("mov %%fs:0x30, %0" : "=r"(secret));
	return (saved >> 17 | saved << 47) ^ secret;
}

#elif defined(__aarch64__)

#ifdef __clang__
#define CALLER_SP() ((uintptr_t) __builtin_sponentry())
#else
#define CALLER_SP() ((uintptr_t) __builtin_dwarf_cfa())
#endif

static inline uintptr_t context_sp(const ucontext_t *context)
{
	return context->uc_mcontext.sp;
}

/* glibc scrambles the saved pointer with a secret that the dynamic loader holds. */
static inline uintptr_t jump_buffer_sp(const struct __jmp_buf_tag *buffer)
{
	static const uintptr_t *secret;

	if (!LOAD(secret))
		STORE(secret, dlsym(RTLD_DEFAULT, "__pointer_chk_guard"));
	return LOAD(secret) ? buffer->__jmpbuf[13] ^ *LOAD(secret) : 0;
}

#endif
