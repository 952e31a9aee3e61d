/* SPDX-License-Identifier: MIT */
/* Restates, in the TSDL phrases that dialect.c knows, what it needs of CTF 2's JSON metadata. */
#pragma once

/* The result is not whole TSDL. What cannot be understood is left out of it. */
char *ctf2_phrases(const char *metadata);
