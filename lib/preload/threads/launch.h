/* SPDX-License-Identifier: MIT */
/* Carries a new thread's record from its creator to its start routine. */
#pragma once

#include "lib/preload/threads/thread.h"

#include <signal.h>

struct launch {
	void *(*start)(void *);
	void *argument;
	struct thread *thread;
	sigset_t mask; /* for the thread, once it has its record */
};

/* These three must be shielded. The first returns NULL if there is no memory. */
struct launch *launch_prepare(void *(*start)(void *), void *argument,
			      const pthread_attr_t *attributes, struct thread *creator);
/* If the thread could not be created. */
void launch_abandon(void *launch);
/* On the new thread. Frees the launch. */
void launch_arrive(void *launch);

/* A thread was cancelled that has no record yet, so any that is being launched may be it. */
void launch_note_cancellation(void);

/* As pthread_create(), for a thread of LTTng's or of our own, whose calls are not recorded. */
int launch_helper(pthread_t *handle, const pthread_attr_t *attributes, void *(*start)(void *),
		  void *argument, struct thread *creator);
/* Whether the program has more than one thread of its own, as far as can be told. */
bool launch_has_threads(void);
