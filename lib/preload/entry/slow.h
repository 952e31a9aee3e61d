// SPDX-License-Identifier: MIT
/* Where an entry or an exit goes when no fast path has taken it. */
#pragma once

#include "lib/preload/state/op.h"

/* False if the call gets no frame: it is skipped or muted, or cannot be recorded. */
bool entry_submit(struct op *op);
/* Records the calls that a signal handler made during the hook that has just ended. */
void entry_drain(void);
