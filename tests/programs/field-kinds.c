/* SPDX-License-Identifier: MIT */
/* Emits kinds:all as many times as its argument says. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "tests/programs/field-kinds.h"

#include <stdlib.h>

int main(int argc, char **argv)
{
	static const char text[16] = "abcdefgh";
	static const int16_t numbers[] = { -1, 2, 300 };
	int rounds = argc > 1 ? (int) strtol(argv[1], NULL, 10) : 1;

	for (int round = 0; round < rounds; round++)
		lttng_ust_tracepoint(kinds, all, round, text, numbers);
	return 0;
}
