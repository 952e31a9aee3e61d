/* SPDX-License-Identifier: MIT */
/* The ends of threads and of the process image. */
#pragma once

#include "lib/preload/threads/thread.h"

/* From the constructor. */
void exit_init(void);

/* The destructor of the calling thread's record. */
void exit_thread(void *thread);

#define EXIT_BY_SIGNAL (-1)
/* The caller, which runs at SP, is about to end the process. */
void exit_process(int status, uintptr_t sp);

/*
 * Sends the calls that nobody could send once the image is gone. For LTTng's sake it may stop other
 * threads short of their next event, until shield_release(). Call when shielded.
 */
void exit_quiesce(struct thread *caller);
