/* SPDX-License-Identifier: MIT */
/* Time limits, in nanoseconds of the monotonic clock. */
#include "cli/os/deadline.h"

#include "cli/util/nanoseconds.h"

#include <glib.h>
#include <time.h>

/* Short against anything that a user notices, long against one request to a daemon. */
#define POLL_STEP_US 2000

int64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

int64_t deadline_in(int milliseconds)
{
	return monotonic_ns() + milliseconds * NS_PER_MS;
}

int milliseconds_until(int64_t deadline)
{
	int64_t left = deadline - monotonic_ns();

	return left <= 0 ? 0 : MIN((left - 1) / NS_PER_MS + 1, G_MAXINT);
}

bool pause_before(int64_t deadline)
{
	if (monotonic_ns() >= deadline)
		return false;
	g_usleep(POLL_STEP_US);
	return true;
}
