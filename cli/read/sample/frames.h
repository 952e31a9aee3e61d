/* SPDX-License-Identifier: MIT */
/* From the frames of a trace of samples to the model's functions. */
#pragma once

#include "cli/ctf/sample-events.h"
#include "cli/model/model.h"

/* For one trace, as module ids are the trace's own. */
struct frames *frames_create(struct model *model);
void frames_destroy(struct frames *frames);
void frames_add_module(struct frames *frames, const struct sample_module_fields *fields);
/* NULL if the trace has not told of it. */
const struct module *frames_module(const struct frames *frames, uint64_t id);
/* Sets the sample's `stack` and `overhead`. ARRAY has its frames, outermost first. */
void frames_resolve(struct frames *frames, const GArray *array, struct sample_event *sample);
