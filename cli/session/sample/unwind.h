/* SPDX-License-Identifier: MIT */
/* From a thread's registers and stack to its frames. */
#pragma once

#include "cli/session/sample/code.h"

/*
 * Fills FRAMES with those of cli/ctf/sample-events.h, innermost first; with none if the pc is in no
 * known code. A caller's address lies inside its call instruction. True if the root was reached.
 */
bool unwind(struct code_space *space, struct registers registers, struct stack_memory *memory,
	    GArray *frames);
