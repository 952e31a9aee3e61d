/* SPDX-License-Identifier: MIT */
/* The interposers that must leave no frame. The files named here have their C halves. */
#include "lib/preload/base/trampoline.inc"

	/* jumps.c */
	.irp name, setjmp, _setjmp, __sigsetjmp, longjmp, _longjmp, siglongjmp, __longjmp_chk
	trampoline \name
	.endr
	.irp name, makecontext, setcontext, swapcontext
	trampoline \name
	.endr
	/* loader.c */
	.irp name, dlmopen, watched_dlsym, first_entry
	trampoline \name
	.endr
	/* fork.c and exit.c */
	.irp name, vfork, clone, abort, __assert_fail
	trampoline \name
	.endr
