// SPDX-License-Identifier: MIT
/*
 * The way into and out of a patched call, on x86-64.
 *
 * The call's return address is replaced with that of a stub, which stands for the true one for
 * good. So a stack needs no side table: it can be unwound, jumped out of, switched or copied. The
 * stub calls the function's body, which keeps the processor's return predictor right.
 *
 * The 128 bytes below the stack pointer are free at an entry and after a return, and signals leave
 * them alone.
 */
#include "lib/preload/base/trampoline.inc"
#include "lib/preload/patch/thunks.h"

#ifdef __x86_64__

	.macro save_registers
	.irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
	push %\register
	.cfi_adjust_cfa_offset 8
	.endr
	.endm

	.macro restore_registers
	.irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
	pop %\register
	.cfi_adjust_cfa_offset -8
	.endr
	.endm

	.hidden thunk_enter
	begin thunk_enter
	.cfi_def_cfa_offset 16
	endbr64
	save_registers
	mov %rsp, %rdi
	call *thunk_handlers(%rip)
	test %al, %al
	jz 1f
	.cfi_remember_state
	mov 80(%rsp), %rax
	sub $STUB_RETURN, %rax
	mov %rax, -8(%rsp)
	restore_registers
	add $16, %rsp
	.cfi_def_cfa_offset 0
	notrack jmp *-96(%rsp)
1:	.cfi_restore_state
	restore_registers
	add $8, %rsp
	.cfi_def_cfa_offset 8
	notrack jmp *-8(%rsp)
	end thunk_enter

/*
 * The word below the stack pointer is a stub's return address, from before the stub is entered
 * until thunk_return replaces it. Eight bytes on from that address is the distance to the stub's
 * place in stub_returns. An unwinder tells frames apart by their CFA, so the stub's is 8 above the
 * true stack pointer, which gets a rule of its own.
 */
	.macro describe_stub_frame
	.cfi_def_cfa_offset 8
	/* rsp = rsp */
	.cfi_escape 0x16, 7, 2, 0x77, 0
	/* rip is at p + *(uint32_t *) p, where p = *(rsp - 8) + 8 */
	.cfi_escape 0x10, 16, 9, 0x77, 0x78, 0x06, 0x23, 8, 0x12, 0x94, 4, 0x22
	.endm

	.p2align 4
	.type thunk_return, %function
thunk_return:
	.cfi_startproc
	.cfi_remember_state
	describe_stub_frame
	mov %rax, -24(%rsp)
	mov -8(%rsp), %rax
	mov %rax, -16(%rsp)
	movslq 8(%rax), %rax
	add -16(%rsp), %rax
	mov 8(%rax), %rax
	push %rax
	.cfi_restore_state
	mov -16(%rsp), %rax
	sub $8, %rsp
	.cfi_adjust_cfa_offset 8
	save_registers
	mov %rsp, %rdi
	call *thunk_handlers + 8(%rip)
	restore_registers
	add $8, %rsp
	.cfi_adjust_cfa_offset -8
	ret
	end thunk_return

	.hidden preserving_vectors
	begin preserving_vectors
	push %rbp
	.cfi_adjust_cfa_offset 8
	.cfi_offset rbp, -16
	mov %rsp, %rbp
	.cfi_def_cfa_register rbp
	sub vector_saving(%rip), %rsp
	and $-64, %rsp
	mov %rdi, %r11
	mov %rsi, %rdi
	mov %rsp, %rsi
	cmpl $SAVE_XSAVE, vector_saving + 12(%rip)
	jb 3f
	/* XRSTOR faults unless the rest of the area's header is clear. */
	mov $0, %edx
	.irp offset, 512, 520, 528, 536, 544, 552, 560, 568
	mov %rdx, \offset(%rsp)
	.endr
	mov vector_saving + 8(%rip), %eax
	je 1f
	xsavec (%rsp)
	jmp 2f
1:	xsave (%rsp)
2:	call *%r11
	mov vector_saving + 8(%rip), %eax
	xor %edx, %edx
	xrstor (%rsp)
	jmp 4f
3:	fxsave (%rsp)
	call *%r11
	fxrstor (%rsp)
4:	leave
	.cfi_def_cfa rsp, 8
	ret
	end preserving_vectors

	/* In a section of their own, so that they do not part the rest of the code. */
	.section .stubs, "ax", %progbits
	.hidden stub_code
	begin stub_code
	describe_stub_frame
	.set index, 0
	.rept STUB_COUNT
	call *-16(%rsp)
	jmp thunk_return
	.byte 0xcc, 0xcc, 0xcc
	.long .Lreturns + 8 * index - .
	.set index, index + 1
	.endr
	end stub_code

	.bss
	.globl thunk_handlers
	.hidden thunk_handlers
	.p2align 4
thunk_handlers:
	.skip 16

	.globl stub_returns
	.hidden stub_returns
	.p2align 6
stub_returns:
.Lreturns:
	.skip 8 * STUB_COUNT

#endif
