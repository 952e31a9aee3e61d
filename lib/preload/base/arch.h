/* SPDX-License-Identifier: MIT */
/* What depends on the processor, and on how glibc saves its registers there. */
#pragma once

#include "lib/preload/base/base.h"

#include <setjmp.h>
#include <ucontext.h>

/* getauxval(), under a name that no program replaces. */
unsigned long __getauxval(unsigned long type);

/* Calls FUNCTION with the stack pointer at TOP, which is aligned to 16 bytes. */
void call_on_stack(void (*function)(void *), void *argument, void *top);

/*
 * raw_syscall6() enters the kernel with no function of libc's between, since the program or this
 * library may have replaced those. It returns an error number negated, and leaves errno alone.
 */
#if defined(__x86_64__)

#define LARGEST_PAGE_SIZE 4096

static inline long raw_syscall6(long number, long a, long b, long c, long d, long e, long f)
{
	register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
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

static inline uintptr_t context_pc(const ucontext_t *context)
{
	return (uintptr_t) context->uc_mcontext.gregs[REG_RIP];
}

#define JUMP_BUFFER_SP 6

#define CALL_SIZE 5
#define INSTRUCTION_ALIGNMENT 1

/* 0 if the instruction at CODE is no direct call. */
static inline uintptr_t direct_call_target(uintptr_t code)
{
	int32_t distance;

	__builtin_memcpy(&distance, (const char *) code + 1, sizeof(distance));
	return *(const uint8_t *) code == 0xe8 ? code + CALL_SIZE + (uintptr_t) distance : 0;
}

#elif defined(__aarch64__)

#define LARGEST_PAGE_SIZE 65536

static inline long raw_syscall6(long number, long a, long b, long c, long d, long e, long f)
{
	register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
	register long x2 __asm__("x2") = c, x3 __asm__("x3") = d;
	register long x4 __asm__("x4") = e, x5 __asm__("x5") = f;

	__asm__ volatile("svc 0"
			 : "+r"(x0)
			 : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
			 : "memory");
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

static inline uintptr_t context_pc(const ucontext_t *context)
{
	return context->uc_mcontext.pc;
}

#define JUMP_BUFFER_SP 13

#define CALL_SIZE 4
#define INSTRUCTION_ALIGNMENT 4

static inline uintptr_t direct_call_target(uintptr_t code)
{
	uint32_t word = *(const uint32_t *) code;

	return word >> 26 == 0x25 ? code + (uintptr_t) ((int32_t) (word << 6) >> 4) : 0;
}

#endif

static inline long raw_syscall(long number, long a, long b, long c, long d)
{
	return raw_syscall6(number, a, b, c, d, 0, 0);
}

/* Learns how glibc scrambles the saved pointer, from its own _setjmp. */
void jump_buffer_learn(void *libc_setjmp);
/* 0 if that could not be learnt. */
uintptr_t jump_buffer_sp(const struct __jmp_buf_tag *buffer);
