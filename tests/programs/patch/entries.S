// SPDX-License-Identifier: MIT
/*
 * Entries that are hard to move, and entries that must not be. Each function returns its argument
 * plus one. main() calls each ten times, and exits with the count of wrong answers.
 */
	.macro function name, align=4
	.p2align \align, 0xcc
	.globl \name
	.type \name, @function
\name:
	.cfi_startproc
	.endm

	.macro end name
	.cfi_endproc
	.size \name, . - \name
	.endm

	.macro checked name
	.pushsection .data.rel.ro.checked, "aw"
	.quad \name
	.popsection
	function \name
	.endm

	.section .data.rel.ro.checked, "aw"
	.p2align 3
all:
	.data
	.p2align 3
one:	.long 1
helper_pointer:
	.quad helper
labels:	.quad .Lagain, .Ldone
	.section .rodata
cases:	.long .Lcase - cases, .Lout - cases
	.text

	function helper
	lea 1(%rdi), %eax
	nop
	ret
	end helper

	checked moved_rip_and_immediate
	cmpl $1, one(%rip)
	sete %al
	movzbl %al, %eax
	add %edi, %eax
	ret
	end moved_rip_and_immediate

	checked moved_two_branches
	test %edi, %edi
	jz 1f
	js 2f
1:	lea 1(%rdi), %eax
2:	ret
	end moved_two_branches

	checked moved_call
	push %rbx
	.cfi_adjust_cfa_offset 8
	call sees_return_address
1:	lea 1b(%rip), %rdx
	sub %rdx, %rax
	lea 1(%rdi, %rax), %eax
	pop %rbx
	.cfi_adjust_cfa_offset -8
	ret
	end moved_call

	checked moved_indirect_call
	push %rbx
	.cfi_adjust_cfa_offset 8
	call *helper_pointer(%rip)
	pop %rbx
	.cfi_adjust_cfa_offset -8
	ret
	end moved_indirect_call

	checked moved_short_jump
	jmp 1f
	.skip 6, 0x90
1:	lea 1(%rdi), %eax
	ret
	end moved_short_jump

	checked moved_into_padding
	lea 1(%rdi), %eax
	ret
	end moved_into_padding

	checked moved_after_landing
	endbr64
	jmp helper
	end moved_after_landing

	/* The caller's stack is not aligned, and all its registers are live. */
	checked moved_with_all_registers
	.irp register, rcx, rdx, rsi, r8, r9, r10, r11
	mov %rdi, %\register
	.endr
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	movq %rdi, %xmm\n
	.endr
	call helper
	.irp register, rcx, rdx, rsi, r8, r9, r10, r11
	cmp %rdi, %\register
	jne 1f
	.endr
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	movq %xmm\n, %rcx
	cmp %rdi, %rcx
	jne 1f
	.endr
	ret
1:	mov $-1, %eax
	ret
	end moved_with_all_registers

	function sees_return_address
	mov (%rsp), %rax
	nop
	ret
	end sees_return_address

	/* As the getcontext() of LLVM's libunwind, which has no unwind information. */
	.p2align 4, 0xcc
	.type sees_it_undescribed, @function
sees_it_undescribed:
	mov (%rsp), %rax
	nop
	ret
	.size sees_it_undescribed, . - sees_it_undescribed

	checked moved_undescribed_call
	push %rbx
	.cfi_adjust_cfa_offset 8
	call sees_it_undescribed
1:	lea 1b(%rip), %rdx
	sub %rdx, %rax
	lea 1(%rdi, %rax), %eax
	pop %rbx
	.cfi_adjust_cfa_offset -8
	ret
	end moved_undescribed_call

	checked too_short
	lea 1(%rdi), %eax
	ret
	end too_short
	function right_behind, 0
	jmp helper
	end right_behind

	checked loops_inside
	xor %eax, %eax
1:	inc %eax
	cmp %edi, %eax
	jle 1b
	ret
	end loops_inside

	checked loops_to_start
1:	add $0x100, %edi
	test $0x200, %edi
	jz 1b
	lea -0x1ff(%rdi), %eax
	ret
	end loops_to_start

	checked entered_by_neighbour
	mov %edi, %eax
.Lnear:	add $1, %eax
	ret
	end entered_by_neighbour
	checked moved_neighbour
	mov %edi, %eax
	.skip 3, 0x90
	jmp .Lnear
	end moved_neighbour

	checked entered_from_afar
	mov %edi, %eax
.Lfar:	add $1, %eax
	ret
	end entered_from_afar
	.skip 1000, 0xcc
	checked moved_far_jumper
	mov %edi, %eax
	jmp .Lfar
	end moved_far_jumper

	checked entered_by_pointer
	xor %eax, %eax
.Lagain:
	inc %eax
	xor %ecx, %ecx
	cmp %edi, %eax
	setg %cl
	lea labels(%rip), %rdx
	jmp *(%rdx, %rcx, 8)
.Ldone:	ret
	end entered_by_pointer

	checked entered_by_case
	xor %eax, %eax
.Lcase:	inc %eax
	xor %ecx, %ecx
	cmp %edi, %eax
	setg %cl
	lea cases(%rip), %rdx
	movslq (%rdx, %rcx, 4), %rcx
	add %rdx, %rcx
	jmp *%rcx
.Lout:	ret
	end entered_by_case

	checked returned_into
	call *%rsi
	nop
	nop
	nop
	ret
	end returned_into

	checked pinned
	jrcxz 1f
1:	lea 1(%rdi), %eax
	ret
	end pinned

	checked holds_data
	lea 1(%rdi), %eax
	nop
	nop
	ret
	.byte 0x06
	end holds_data

	function main
	.irp register, rbx, r12, r13
	push %\register
	.cfi_adjust_cfa_offset 8
	.endr
	xor %r13d, %r13d
	lea all(%rip), %rbx
1:	xor %r12d, %r12d
2:	mov %r12, %rdi
	lea helper(%rip), %rsi
	call *(%rbx)
	inc %r12d
	cmp %eax, %r12d
	je 3f
	inc %r13d
3:	cmp $10, %r12d
	jne 2b
	add $8, %rbx
	cmpq $0, (%rbx)
	jne 1b
	mov %r13d, %eax
	.irp register, r13, r12, rbx
	pop %\register
	.cfi_adjust_cfa_offset -8
	.endr
	ret
	end main

	.section .data.rel.ro.checked, "aw"
	.quad 0
	.section .note.GNU-stack, "", @progbits
