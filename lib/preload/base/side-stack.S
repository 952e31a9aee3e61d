/* SPDX-License-Identifier: MIT */
/* A call on another stack, which C cannot say. */
#include "lib/preload/base/trampoline.inc"

#if defined(__x86_64__)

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
