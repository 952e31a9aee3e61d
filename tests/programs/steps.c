/* SPDX-License-Identifier: MIT */
/* Calls step() as often as argv[1] says, prints "done" and exits with argv[2]. */
#include <stdio.h>
#include <stdlib.h>

static void step(void)
{
}

int main(int argc, char **argv)
{
	for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--)
		step();
	puts("done");
	return argc > 2 ? (int) strtol(argv[2], NULL, 10) : 0;
}
