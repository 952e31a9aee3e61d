/* SPDX-License-Identifier: MIT */
/* Stacks of code that has no instrumentation. */
#pragma once

#include <stdint.h>

/* Stores the caller's innermost frames, outermost first, each as an address inside its call. */
uint32_t unwind_caller(uint64_t *frames, uint32_t capacity);
