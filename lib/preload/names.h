/* SPDX-License-Identifier: MIT */
/* Thread names. */
#pragma once

#include "lib/preload/thread.h"

/* Asks the kernel for the caller's name, which may have been set through /proc. Shielded. */
void names_refresh(struct thread *thread);
