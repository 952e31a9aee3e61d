/* SPDX-License-Identifier: MIT */
/*
 * For assembly files: interposers that leave no frame of their own.
 *
 * A trampoline NAME calls before_NAME(first argument, second, caller's stack pointer, third),
 * then jumps, with every argument intact, to the function that this returns.
 */

	.macro begin name
	.globl \name
	.type \name, %function
	.p2align 4
\name:
	.cfi_startproc
	.endm

	.macro end name
	.cfi_endproc
	.size \name, . - \name
	.endm

#if defined(__x86_64__)

	.macro trampoline name
	begin \name
	endbr64
	.irp register, rdi, rsi, rdx, rcx, r8, r9, rax
	push %\register
	.cfi_adjust_cfa_offset 8
	.endr
	mov %rdx, %rcx
	lea 64(%rsp), %rdx
	call before_\name
	mov %rax, %r11
	.irp register, rax, r9, r8, rcx, rdx, rsi, rdi
	pop %\register
	.cfi_adjust_cfa_offset -8
	.endr
	jmp *%r11
	end \name
	.endm

#elif defined(__aarch64__)

	.macro trampoline name
	begin \name
	hint #34 /* bti c */
	stp x29, x30, [sp, #-80]!
	.cfi_adjust_cfa_offset 80
	.cfi_offset x29, -80
	.cfi_offset x30, -72
	stp x0, x1, [sp, #16]
	stp x2, x3, [sp, #32]
	stp x4, x5, [sp, #48]
	stp x6, x7, [sp, #64]
	mov x3, x2
	add x2, sp, #80
	bl before_\name
	mov x16, x0
	ldp x0, x1, [sp, #16]
	ldp x2, x3, [sp, #32]
	ldp x4, x5, [sp, #48]
	ldp x6, x7, [sp, #64]
	ldp x29, x30, [sp], #80
	.cfi_adjust_cfa_offset -80
	.cfi_restore x29
	.cfi_restore x30
	br x16
	end \name
	.endm

#endif

	.section .note.GNU-stack, "", %progbits
	.text
