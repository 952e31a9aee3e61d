/* SPDX-License-Identifier: MIT */
/*
 * <lttng/tracepoint.h>, for the providers. The code that it puts into each file calls abort() and
 * assert() for what cannot happen, and dlclose() in a destructor. In the preload library, both
 * would lead back into its own interposers, from the lowest layer. Neither is needed: we are never
 * unloaded.
 */
#pragma once

#define NDEBUG

#include <dlfcn.h>
#include <stdlib.h>

#define abort() __builtin_trap()
#define dlclose(handle) ((void) (handle), 0)

#include <lttng/tracepoint.h>
