/* SPDX-License-Identifier: MIT */
/* What is wrong with a metadata file, and how much of it is sound. */
#pragma once

#include <stdbool.h>

/* A fault that shows without parsing the text, such as a missing end or first line; or NULL. */
char *metadata_fault(const char *path);
/* After libbabeltrace2 has failed: a mistake in the text that it does not name well; or NULL. */
const char *metadata_slip(const char *path, bool crashed);
/* The text; only up to its last whole declaration, if it is cut short. NULL if there is none. */
char *metadata_usable_text(const char *path);
