/* SPDX-License-Identifier: MIT */
/* What a condition wait needs of its mutex. */
#pragma once

#include "lib/waits/glibc.h"
#include "lib/waits/wait.h"

static inline void mutex_before_unlock(const pthread_mutex_t *mutex)
{
	if (unlikely(mutex_may_have_sleepers(mutex)))
		wait_before_release(OBJECT_MUTEX, mutex, RELEASE_UNLOCK);
}
