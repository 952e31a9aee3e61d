/* SPDX-License-Identifier: MIT */
/* Reads a call's arguments or result. It is safe in a signal handler, and leaves errno alone. */
#pragma once

#include "lib/format/signature.h"
#include "lib/preload/state/op.h"

/* Enough for any result, in whole words. */
#define CAPTURED_RESULT_MAX (CAPTURED_STRING_MAX + 32)

/* From now on a string is recorded as its address, with no system call. */
void capture_stop_copying(void);

/* Both leave zeros up to the end of the last word of BUFFER that they use. */

/* BUFFER has CAPTURED_MAX bytes. With no REGISTERS, each argument is unknown. */
struct captured_list capture_arguments(const struct signature *signature,
				       const struct registers *registers, uint8_t *buffer);
/*
 * A void function has none. If it is LATE, the program has run since the return, so only what is
 * in REGISTERS is taken.
 */
struct captured_list capture_result(const struct signature *signature,
				    const struct registers *registers, bool late, uint8_t *buffer);
