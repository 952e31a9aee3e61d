/* SPDX-License-Identifier: MIT */
/* Lets `record --pid` follow the children of its process. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Returns when each recorder that is attached to PARENT has let this process in, or is too slow. */
void doorbell_ring(pid_t parent);
/* Whether a recorder may hold a trace of this pid already, from before an exec. */
bool doorbell_knows_us(void);
