/* SPDX-License-Identifier: MIT */
/* Keeps the arguments as the text of threadline:process_command. */
#include "lib/preload/session/command.h"

#include "lib/preload/output/output.h"
#include "lib/preload/state/process.h"

#define PART_MAX (FACTS_PATH_MAX - 1)

/* In parts that each end with a zero. */
static char parts[FACTS_COMMAND_MAX / PART_MAX + 1][PART_MAX + 1];
static uint32_t length, flags;

static void append(char byte)
{
	if (length == FACTS_COMMAND_MAX) {
		flags = COMMAND_CUT;
		return;
	}
	parts[length / PART_MAX][length % PART_MAX] = byte;
	length++;
}

void command_init(char *const *arguments)
{
	for (; arguments && *arguments && !flags; arguments++) {
		for (const char *at = *arguments; *at && !flags; at++) {
			if (*at == ' ' || *at == '\\')
				append('\\');
			append(*at);
		}
		append(' ');
	}
}

void command_dump(void)
{
	for (uint32_t first = 0; first < length; first += PART_MAX)
		EMIT(process_command, .pid = process_facts()->pid, .flags = flags, .first = first,
		     .text = parts[first / PART_MAX]);
}
