/* SPDX-License-Identifier: MIT */
/* The names that were most likely meant by a pattern that matches none. */
#pragma once

#include <glib.h>

struct nearest *nearest_create(const char *pattern);
void nearest_destroy(struct nearest *nearest);
typedef struct nearest Nearest;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Nearest, nearest_destroy)

void nearest_offer(struct nearest *nearest, const char *name);
/* "; did you mean 'a' or 'b'?", or "" if none was near. To be freed. */
char *nearest_suggestion(const struct nearest *nearest);
