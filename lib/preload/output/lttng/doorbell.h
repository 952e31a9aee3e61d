/* SPDX-License-Identifier: MIT */
/* Lets `record --pid` follow the children of its process. */
#pragma once

#include "lib/format/doorbell.h"

#include <stdbool.h>
#include <sys/types.h>

struct doorbell_calls {
	int fds[DOORBELL_COUNT]; /* -1 where nobody listens */
};

/* Calls each recorder that is attached to PARENT. doorbell_wait() must follow. */
struct doorbell_calls doorbell_ring(pid_t parent);
/* Returns when each of them has let this process in, or is too slow. */
void doorbell_wait(struct doorbell_calls calls);
/* Whether a recorder may hold a trace of this pid already, from before an exec. */
bool doorbell_knows_us(void);
