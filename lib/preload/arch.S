/* SPDX-License-Identifier: MIT */
/*
 * What C cannot say: a call on another stack, and interposers that leave no frame of their own.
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

	.text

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

	.hidden call_on_stack
	begin call_on_stack
	push %rbp
	.cfi_adjust_cfa_offset 8
	.cfi_offset rbp, -16
	mov %rsp, %rbp
	.cfi_def_cfa_register rbp
	mov %rdx, %rsp
	mov %rdi, %rax
	mov %rsi, %rdi
	call *%rax
	leave
	.cfi_def_cfa rsp, 8
	ret
	end call_on_stack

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

	.hidden call_on_stack
	begin call_on_stack
	stp x29, x30, [sp, #-16]!
	.cfi_adjust_cfa_offset 16
	.cfi_offset x29, -16
	.cfi_offset x30, -8
	mov x29, sp
	.cfi_def_cfa_register x29
	mov sp, x2
	mov x2, x0
	mov x0, x1
	blr x2
	mov sp, x29
	ldp x29, x30, [sp], #16
	.cfi_def_cfa sp, 0
	.cfi_restore x29
	.cfi_restore x30
	ret
	end call_on_stack

#endif

	/* jumps.c */
	.irp name, setjmp, _setjmp, __sigsetjmp, longjmp, _longjmp, siglongjmp, __longjmp_chk
	trampoline \name
	.endr
	.irp name, makecontext, setcontext, swapcontext
	trampoline \name
	.endr
	/* vfork.c, exit.c and descriptors.c */
	.irp name, vfork, clone, abort, __assert_fail, syscall
	trampoline \name
	.endr

	.section .note.GNU-stack, "", %progbits
