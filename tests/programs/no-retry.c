/* SPDX-License-Identifier: MIT */
/*
 * To link into a program. lttng-ust calls sleep() between its attempts to reach a daemon, and here
 * that never returns: what would have cost a delay fails instead.
 */
#include <unistd.h>

__attribute__((no_instrument_function)) unsigned int sleep(unsigned int seconds)
{
	(void) seconds;
	for (;;)
		pause();
}
