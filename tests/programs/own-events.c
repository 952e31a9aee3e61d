/* SPDX-License-Identifier: MIT */
/* Has a tracepoint of its own, and one allocation of 12,345 bytes, inside announce(). */
#include <lttng/tracef.h>
#include <stdlib.h>

static void announce(void)
{
	void *volatile block = malloc(12345);

	lttng_ust_tracef("order %d shipped", 42);
	free(block);
}

int main(void)
{
	announce();
	return 0;
}
