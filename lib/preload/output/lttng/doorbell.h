/* SPDX-License-Identifier: MIT */
/* Lets `record --pid` follow the children of its process. */
#pragma once

#include <sys/types.h>

/* Returns when each recorder that is attached to PARENT has let this process in, or is too slow. */
void doorbell_ring(pid_t parent);
