/* SPDX-License-Identifier: MIT */
/* Overruns small buffers, rests, and then makes a few calls that must all be in the trace. */
#include <unistd.h>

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
	burst();
	usleep(500000);
	calm();
	return 0;
}
