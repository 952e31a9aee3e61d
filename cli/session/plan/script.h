/* SPDX-License-Identifier: MIT */
/* A recording as a POSIX shell script of plain lttng(1) commands. */
#pragma once

#include "cli/session/plan/request.h"

/* NULL with an error if a library is missing. */
char *script_for(const struct record_request *request, GError **error);
