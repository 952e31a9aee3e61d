/* SPDX-License-Identifier: MIT */
/* What depends on the processor, and on how glibc saves its registers there. */
#pragma once

#include "lib/preload/base/base.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <ucontext.h>

/* Calls FUNCTION with the stack pointer at TOP, which is aligned to 16 bytes. */
void call_on_stack(void (*function)(void *), void *argument, void *top);

/*
 * raw_syscall() enters the kernel with no function of libc's between, since the program or this
 * library may have replaced those. It returns an error number negated, and leaves errno alone.
 */
#if defined(__x86_64__)

#define LARGEST_PAGE_SIZE 4096

static inline long raw_syscall(long number, long a, long b, long c, long d)
{
	register long fourth __asm__("r10") = d;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(fourth)
			 : "rcx", "r11", "memory");
	return number;
}

/* The caller's stack pointer just before it called this function. */
#define CALLER_SP() ((uintptr_t) __builtin_dwarf_cfa())

/* For a counter that only this thread and its signal handlers write. */
#define INCREMENT(counter) __asm__ volatile("incq %0" : "+m"(counter))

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

#define LARGEST_PAGE_SIZE 65536

static inline long raw_syscall(long number, long a, long b, long c, long d)
{
	register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
	register long x2 __asm__("x2") = c, x3 __asm__("x3") = d;

	__asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
	return x0;
}

#define INCREMENT(counter) FETCH_ADD(counter, 1)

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
