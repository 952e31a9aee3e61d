/* SPDX-License-Identifier: MIT */
/* Text for people to paste into a shell. */
#pragma once

/* TEXT as one word, quoted only if it needs that. */
char *shell_word(const char *text);
