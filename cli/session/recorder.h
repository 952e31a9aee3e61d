/* SPDX-License-Identifier: MIT */
/* One recording, from the start of its daemon to the last byte on disk. */
#pragma once

#include "cli/session/plan/request.h"

struct record_result {
	bool saved;       /* there is a recording, perhaps besides an error */
	int exit_status;  /* the program's, or 0 */
	pid_t killed_pid; /* the program, if a signal ended it */
	uint64_t batches; /* of calls, that the recording should hold; 0 if that is unknown */
};

bool recorder_run(const struct record_request *request, struct record_result *result,
		  GError **error);
