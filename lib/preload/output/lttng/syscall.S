/* SPDX-License-Identifier: MIT */
/* The interposer of syscall(), whose C half is in descriptors.c. */
#include "lib/preload/base/trampoline.inc"

	trampoline syscall
