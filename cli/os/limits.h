/* SPDX-License-Identifier: MIT */
/* Resource limits, which make other programs fail with words that do not name them. */
#pragma once

#include "cli/util/error.h"

#include <stdint.h>

/* In bytes; UINT64_MAX if there is none. */
uint64_t file_size_limit(void);
/* If the user has few threads left under 'ulimit -u', puts that before the error's message. */
void blame_task_limit(GError **error);
/* LTTng's daemons can hang if they get only some of their threads, so ask before starting them. */
bool check_task_limit(GError **error);
