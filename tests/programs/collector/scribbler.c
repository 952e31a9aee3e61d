/* SPDX-License-Identifier: MIT */
/*
 * usage: scribbler CALLS. Children overwrite all of the spool that they can write to, as a stray
 * memset() would, each with other bytes, and go on making calls. Before, meanwhile and afterwards
 * their parent calls step() CALLS times, and so does a last child, which may get the same memory.
 */
#include "common.h"

#define NOISE (-1)

static const int fillings[] = { 0, 0xff, 0x01, NOISE };

TRACED static void doomed(void)
{
}

UNTRACED static void overwrite_spool(int filling)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[512];
	int found = 0;

	REQUIRE(maps);
	while (fgets(line, sizeof(line), maps)) {
		if (!strstr(line, " rw-s ") || !strstr(line, "threadline-spool"))
			continue;

		char *dash, *at = (char *) strtoul(line, &dash, 16);

		for (const char *end = (char *) strtoul(dash + 1, NULL, 16); at < end; at++)
			*at = (char) (filling == NOISE ? random() : filling);
		found++;
	}
	fclose(maps);
	REQUIRE(found > 0);
}

static void scribble(int filling, long calls)
{
	for (long i = 0; i < calls; i++) {
		if (i == calls / 2)
			overwrite_spool(filling);
		doomed();
	}
	exit(0);
}

int main(int argc, char **argv)
{
	const size_t count = sizeof(fillings) / sizeof(*fillings);

	REQUIRE(argc == 2);

	long calls = number(argv[1]);

	make_steps(calls);
	for (size_t i = 0; i < count; i++)
		if (must_fork() == 0)
			scribble(fillings[i], calls);
	make_steps(calls);
	for (size_t i = 0; i < count; i++)
		reap(-1);

	pid_t child = must_fork();

	make_steps(calls);
	if (child)
		reap(child);
	return 0;
}
