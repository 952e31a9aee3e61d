/* SPDX-License-Identifier: MIT */
/* threadline-trial COUNT: makes that many calls, main() included, for doctor to find again. */
#include <stdlib.h>
#include <unistd.h>

#define LIMIT_S 30

static void step(void)
{
}

int main(int argc, char **argv)
{
	alarm(LIMIT_S);
	for (long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0; count > 1; count--)
		step();
	return 0;
}
