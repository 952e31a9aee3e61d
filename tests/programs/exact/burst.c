/* SPDX-License-Identifier: MIT */
/* Overruns small buffers, rests, and then makes a few calls that must all be in the trace. */
#include <stdio.h>
#include <unistd.h>

/* The test holds the consumer daemon from before "go" until before "resume". */
#define AWAIT(file)                     \
	while (access(file, F_OK) != 0) \
	usleep(1000)

__attribute__((noinline)) static void inner(void)
{
	__asm__ volatile("");
}

__attribute__((noinline)) static void outer(void)
{
	inner();
}

__attribute__((noinline)) static void burst(void)
{
	for (int i = 0; i < 300000; i++)
		outer();
}

__attribute__((noinline)) static void late(void)
{
	usleep(2000);
}

__attribute__((noinline)) static void calm(void)
{
	for (int i = 0; i < 20; i++)
		late();
}

int main(void)
{
	alarm(120);
	dprintf(1, "%d\n", getpid());
	AWAIT("go");
	burst();
	fclose(fopen("done", "w"));
	AWAIT("resume");
	usleep(500000);
	calm();
	return 0;
}
