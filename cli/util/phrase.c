/* SPDX-License-Identifier: MIT */
/* Excerpts and counted nouns. */
#include "cli/util/phrase.h"

#include "cli/util/text.h"

#include <stdio.h>
#include <string.h>

struct excerpt excerpt(const char *text)
{
	struct excerpt out;
	size_t room = sizeof(out.text) - sizeof("...");

	if (g_strlcpy(out.text, text, sizeof(out.text)) > room) {
		while (room > 0 && (out.text[room] & 0xc0) == 0x80)
			room--;
		memcpy(out.text + room, "...", sizeof("..."));
	}
	return out;
}

struct excerpt counted(uint64_t count, const char *noun)
{
	struct excerpt out;

	snprintf(out.text, sizeof(out.text), "%s %s%s", format_count(count).text, noun,
		 count == 1 ? "" : "s");
	return out;
}
