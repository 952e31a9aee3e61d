/* SPDX-License-Identifier: MIT */
/* All the symbols of a running process, for a recording that its recorder cannot read. */
#pragma once

#include <glib.h>
#include <sys/types.h>

/* A set as saved_create() makes, without the files that cannot be read. */
GHashTable *running_symbols(pid_t pid);
