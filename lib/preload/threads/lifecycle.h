/* SPDX-License-Identifier: MIT */
/* A thread's life in the registry, from its first sight to its end event. All of it is shielded. */
#pragma once

#include "lib/preload/threads/thread.h"

/* ON_EXIT gets each thread's record, on that thread, as its destructors begin. */
void lifecycle_init(void (*on_exit)(void *thread));
/* Fills in who creates a thread, from where, and when. CREATOR is the caller's record, or NULL. */
void lifecycle_describe_creation(struct thread_facts *facts, const struct thread *creator);
/* THREAD is the caller's new record: lists it, and announces it. */
void lifecycle_begin(struct thread *thread);
/* The same for the thread of a forked child, which keeps its name and its signal stack. */
void lifecycle_begin_child(struct thread *thread);
/* Gives the caller a record, though its start was not seen. */
void lifecycle_adopt(void);
/* On the thread itself, from ON_EXIT. */
void lifecycle_note_ending(struct thread *thread);
/* Sends the last calls and the end of every thread that has left. */
void lifecycle_reap(void);

/* The kernel has given a thread this name. */
void lifecycle_rename_handle(pthread_t handle, const char *name);
/* Asks the kernel for the caller's name, which may have been set through /proc. */
void lifecycle_refresh_name(struct thread *thread);

/* Where the stack of the calling thread lies, if the thread library allocated SIZE for it. */
struct range lifecycle_stack_extent(size_t size);
