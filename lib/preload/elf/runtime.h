/* SPDX-License-Identifier: MIT */
/* The C++ run-time and the unwinder behind our interposers. Plugins may each bring their own. */
#pragma once

#include <stdint.h>
#include <unwind.h>

/* clang-format off */
#define UNWINDER_FUNCTIONS(X)							\
	X(_Unwind_SetIP) X(_Unwind_GetIP) X(_Unwind_GetCFA) X(_Unwind_GetGR)	\
	X(_Unwind_GetRegionStart) X(_Unwind_GetLanguageSpecificData)
/* clang-format on */

struct unwinder {
#define X(name) __typeof__ (&(name))(name);
	UNWINDER_FUNCTIONS(X)
#undef X
};

typedef void *begin_catch_function(void *exception);

/* Notes those that the program starts with, which all of its code uses. */
void runtime_init(void);
/* A module was unloaded. */
void runtime_forget(void);

/* What the code at CALLER would have reached without us. */
struct unwinder runtime_unwinder(uintptr_t caller);
begin_catch_function *runtime_begin_catch(uintptr_t caller);
