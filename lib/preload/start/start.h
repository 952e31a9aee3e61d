/* SPDX-License-Identifier: MIT */
/* The library's start, for code that the program can reach before the library's constructor. */
#pragma once

#include "lib/preload/threads/thread.h"

/*
 * As caller_thread(), but first initialises the library if need be. Most interposers must not call
 * this: a sanitizer or an allocator may reach them while it sets itself up.
 */
struct thread *start_and_find_caller(void);
/* A hook for FUNCTION comes before the constructor. False if the call must be ignored. */
bool start_from_hook(uintptr_t function);
/*
 * Binds our calls to libc itself, and puts us in libc's place for those who ask it directly. It is
 * best done before any constructor. Only the first time does anything.
 */
void start_binding(void);
