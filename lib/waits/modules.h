/* SPDX-License-Identifier: MIT */
/* Whose code an address lies in. Until modules_init(), all but our own is the program's. */
#pragma once

#include "lib/preload/base/base.h"

void modules_init(void);
bool modules_are_known(void);

/* Either of Threadline's libraries. */
bool modules_is_ours(uintptr_t address);
/* LTTng or liburcu. Their waits are not the program's, and a tracepoint may need the same mutex. */
bool modules_is_tracer(uintptr_t address);
bool modules_is_libc(uintptr_t address);
