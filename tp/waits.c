/* SPDX-License-Identifier: MIT */
/* The probes of the waits library. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "tp/waits.h"
