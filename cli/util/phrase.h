/* SPDX-License-Identifier: MIT */
/* Pieces of messages: other people's text cut short, and counts with their nouns. */
#pragma once

#include <stdint.h>

/* Short enough for a message: printf("%s", excerpt(text).text). */
struct excerpt {
	char text[128];
};

struct excerpt excerpt(const char *text);
struct excerpt counted(uint64_t count, const char *noun); /* "1 line", "1,024 lines" */
