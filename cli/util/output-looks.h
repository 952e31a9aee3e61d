/* SPDX-License-Identifier: MIT */
/* Tells the files of a recording from those that a user put beside them, without a list. */
#pragma once

#include <stdbool.h>

/* FILE is relative to DIRECTORY, the recording's top. */
bool looks_recorded(const char *directory, const char *file);
