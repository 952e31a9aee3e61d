/* SPDX-License-Identifier: MIT */
/* Time limits, in nanoseconds of the monotonic clock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

int64_t monotonic_ns(void);
int64_t deadline_in(int milliseconds);
/* For poll(): 0 once the deadline has passed. */
int milliseconds_until(int64_t deadline);
/* Sleeps for one short step of a polling loop; false, at once, if the deadline has passed. */
bool pause_before(int64_t deadline);
