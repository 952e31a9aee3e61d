/* SPDX-License-Identifier: MIT */
/* tiny-calls N: N calls of an empty function, a quarter as many of another, and one slow call. */
#include <stdlib.h>
#include <unistd.h>

#define NOT_INLINED __attribute__((noinline))

static volatile int sink;

NOT_INLINED static void tiny(void)
{
	sink++;
}

NOT_INLINED static void batch(void)
{
	for (int i = 0; i < 4; i++)
		tiny();
}

NOT_INLINED static void slow(void)
{
	usleep(1000);
}

int main(int argc, char **argv)
{
	for (long left = argc > 1 ? atol(argv[1]) : 0; left > 0; left -= 4)
		batch();
	slow();
	return 0;
}
