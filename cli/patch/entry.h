// SPDX-License-Identifier: MIT
/* Decides whether a function's entry can be replaced by a jump, and what that would displace. */
#pragma once

#include "cli/patch/study.h"
#include "lib/format/patch.h"

struct displaced {
	struct instruction instructions[PLAN_JUMP_SIZE];
	size_t count;
};

/* NULL if it is safe; otherwise the reason, as a sentence's start. */
const char *entry_judge(const struct image *image, struct targets *targets, const char *name,
			const struct study *study, struct displaced *displaced);
