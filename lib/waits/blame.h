/* SPDX-License-Identifier: MIT */
/* Who held a lock during each wait for it, for how long, and in which stack. All is shielded. */
#pragma once

#include "lib/waits/releases.h"

/* These two need the bucket's lock. */

/* An unlock: charges the time that it was held to each of its waiters. */
void blame_unlock(struct object *object, enum release_kind kind, const struct release_facts *facts);
/* The wait ends with this error number, or with 0 if the waiter has the lock. */
void blame_leave(struct waiter *waiter, int error);

/* A condition's waiter has its mutex back. It takes the lock of that bucket. */
void blame_retake(const pthread_mutex_t *mutex);
/* Once the waiter is out of the table: frees what it has gathered, after emitting it if WANTED. */
void blame_finish(struct waiter *waiter, bool wanted);
