/* SPDX-License-Identifier: MIT */
/* For decoders that know a mark's thread better than event_thread() does. */
#pragma once

#include "cli/read/decoder.h"

void marks_deliver(struct model *model, struct thread *thread, const struct event *event, int cpu);
