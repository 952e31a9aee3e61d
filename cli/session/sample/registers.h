/* SPDX-License-Identifier: MIT */
/* The processor's general registers, by their numbers in DWARF. All that depends on it is here. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/user.h>

#if defined(__x86_64__)
#define REGISTER_FP 6
#define REGISTER_SP 7
#define REGISTER_PC 16
/* Without the flags and the segment registers. */
#define PERF_REGISTER_MASK UINT64_C(0xff01ff)
#define PERF_REGISTER_ORDER                                              \
	{                                                                \
		0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15 \
	}
#define SYSCALL_SIZE 2
#elif defined(__aarch64__)
#define REGISTER_FP 29
#define REGISTER_SP 31
#define REGISTER_PC 32
#define PERF_REGISTER_MASK UINT64_C(0x1ffffffff)
#define SYSCALL_SIZE 4
#else
#error "sampling knows the registers of x86-64 and AArch64"
#endif

#define REGISTER_COUNT (REGISTER_PC + 1)

struct registers {
	uint64_t values[REGISTER_COUNT];
};

/* WORDS are those of PERF_REGISTER_MASK in a sample. */
static inline void registers_from_perf(struct registers *registers, const uint64_t *words)
{
#ifdef PERF_REGISTER_ORDER
	static const uint8_t order[REGISTER_COUNT] = PERF_REGISTER_ORDER;

	for (int i = 0; i < REGISTER_COUNT; i++)
		registers->values[order[i]] = words[i];
#else
	memcpy(registers->values, words, sizeof(registers->values));
#endif
}

static inline void registers_from_ptrace(struct registers *registers,
					 const struct user_regs_struct *user)
{
#if defined(__x86_64__)
	*registers = (struct registers){ { user->rax, user->rdx, user->rcx, user->rbx, user->rsi,
					   user->rdi, user->rbp, user->rsp, user->r8, user->r9,
					   user->r10, user->r11, user->r12, user->r13, user->r14,
					   user->r15, user->rip } };
#else
	memcpy(registers->values, user, sizeof(registers->values));
#endif
}
