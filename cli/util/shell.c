/* SPDX-License-Identifier: MIT */
/* Shell quoting. */
#include "cli/util/shell.h"

#include <glib.h>
#include <string.h>

#define PLAIN_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.,:=/+"

char *shell_word(const char *text)
{
	return *text && !text[strspn(text, PLAIN_CHARACTERS)] ? g_strdup(text)
							      : g_shell_quote(text);
}
