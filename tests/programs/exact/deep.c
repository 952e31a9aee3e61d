/* SPDX-License-Identifier: MIT */
/* usage: deep DEPTH. Recurses that deep in a thread, and then makes one call from the top. */
#include <pthread.h>
#include <stdlib.h>

__attribute__((noinline)) static void recurse(long depth)
{
	if (depth > 1)
		recurse(depth - 1);
	__asm__ volatile("");
}

__attribute__((noinline)) static void afterwards(void)
{
	__asm__ volatile("");
}

static void *run(void *depth)
{
	recurse(atol(depth));
	afterwards();
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 256 << 20);
	return argc != 2 || pthread_create(&thread, &attributes, run, argv[1]) ||
	       pthread_join(thread, NULL);
}
