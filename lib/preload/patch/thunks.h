// SPDX-License-Identifier: MIT
/* What thunks.S shares with C. */
#pragma once

/* One for each place from which a patched function is in fact called. */
#define STUB_COUNT 131072
#define STUB_SIZE 16
/* From the start of a stub to the return address that it leaves on the stack. */
#define STUB_RETURN 4

#define SAVE_FXSAVE 0
#define SAVE_XSAVE 1
#define SAVE_XSAVEC 2

#ifndef __ASSEMBLER__

#include "lib/preload/base/base.h"

/* What the library knows of a patched function or import. It is read-only once it is in use. */
struct site {
	const struct site *self; /* for its code to push */
	uintptr_t function;
	uintptr_t body;
	const struct signature *signature; /* NULL unless its values are recorded */
	const char *symbol;
	/*
	 * Under --light: 0, until it is muted. Then the offset of its tally from the end of a
	 * thread's tallies, and its code counts the calls by itself. A fork clears it.
	 */
	int64_t *tally;
	uint8_t kind; /* an enum site_kind */
};

/*
 * The stack at a patched call's entry, and again at its return. With -fipa-ra a caller relies on
 * every register that its callee does not use, so all of them are kept.
 */
struct patched_call {
	uint64_t r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax;
	union {
		const struct site *site; /* on the way in */
		uintptr_t body;          /* where to go on */
	};
	uintptr_t return_address;
};

/* What the thunks call. Neither may use a vector register. */
extern HIDDEN struct thunk_handlers {
	/* True if the return address is now a stub's, and that stub is to call the body. */
	bool (*enter)(struct patched_call *call);
	void (*leave)(struct patched_call *call);
} thunk_handlers;

/* A site's code pushes its struct site, and jumps here. */
extern HIDDEN const char thunk_enter[];
extern HIDDEN const char stub_code[STUB_COUNT * STUB_SIZE];
/* The true return address of each stub. */
extern HIDDEN uintptr_t stub_returns[STUB_COUNT];

extern HIDDEN struct vector_saving {
	uint64_t size;
	uint32_t components; /* for XSAVE */
	uint32_t instruction;
} vector_saving;

/* The beginning of what FXSAVE and XSAVE write. */
struct vector_area {
	uint8_t x87[160];
	uint64_t xmm[16][2];
	uint8_t reserved[96];
	uint64_t components; /* that XSAVE has written */
};

#define COMPONENT_SSE 2

/* Lets WORK use the vector registers. It is also given the XSAVE area that holds the program's. */
HIDDEN void preserving_vectors(void (*work)(void *argument, const void *area), void *argument);

#endif
