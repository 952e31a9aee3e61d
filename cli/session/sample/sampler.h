/* SPDX-License-Identifier: MIT */
/* Samples for --sample: takes them from the kernel, unwinds them, and writes them as a CTF trace.
 */
#pragma once

#include "cli/util/error.h"

#include <stdint.h>
#include <sys/types.h>

struct sampling {
	unsigned int rate; /* for each second of a thread's CPU time */
	pid_t pid;
	bool from_exec; /* the process is yet to become the program; else its descendants count too
			 */
	uint64_t keep;  /* bytes of the recent past to hold, for sampler_save(); or 0 */
};

struct sampler;

/* Whether the kernel lets us sample at this rate. The error names the setting. */
bool sampler_check(unsigned int rate, GError **error);
/* Whether time in the kernel can be sampled too. */
bool sampler_sees_kernel(void);

/* It works on a thread of its own, as the recorder may wait for LTTng longer than a ring lasts. */
struct sampler *sampler_create(const struct sampling *sampling, GError **error);
/* Takes over what that thread has made. Call it often. */
void sampler_collect(struct sampler *sampler);
/* The same, and takes no more samples. */
void sampler_stop(struct sampler *sampler);
/* Moves what was collected to the trace below RECORDING; always give the same one. */
bool sampler_stream(struct sampler *sampler, const char *recording, GError **error);
/* Writes the recent past as a new trace below RECORDING, and keeps it. */
bool sampler_save(struct sampler *sampler, const char *recording, GError **error);
void sampler_destroy(struct sampler *sampler);
