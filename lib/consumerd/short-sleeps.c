/* SPDX-License-Identifier: MIT */
/*
 * Preloaded into the LTTng daemons that Threadline starts, never into a traced program.
 *
 * lttng-consumerd 2.13 waits for its own threads by polling with usleep(): in steps of 100 ms when
 * it starts, and of 200 ms whenever a traced process has ended, though the work takes well under a
 * millisecond. Meanwhile no other process gets its buffers. Every use of usleep() in the daemons is
 * such a loop, so shorter steps change nothing but the delay.
 */
#include <time.h>
#include <unistd.h>

#define LONGEST_STEP_US 250

int usleep(useconds_t microseconds)
{
	long step = microseconds < LONGEST_STEP_US ? microseconds : LONGEST_STEP_US;

	return nanosleep(&(struct timespec){ .tv_nsec = step * 1000 }, NULL);
}
