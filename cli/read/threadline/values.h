/* SPDX-License-Identifier: MIT */
/* Entries and exits that come with captured values. */
#pragma once

#include "cli/model/model.h"
#include "lib/format/captured.h"

void values_enter(struct model *model, struct thread *thread, const struct function *function,
		  int64_t time_ns, struct captured_list args);
/* Just before the innermost frame is left. */
void values_add_result(struct model *model, struct thread *thread, struct captured_list result);
