/* SPDX-License-Identifier: MIT */
/* Copies the fields of events into the structure that a schema has for them. */
#pragma once

#include "cli/read/decoder/event-class.h"

struct filler;

/* For events that a trace declares as RECORDED, and a schema defines as WANTED. */
struct filler *filler_create(const struct event_class *recorded, const struct ctf_class *wanted);
void filler_destroy(struct filler *filler);
/* The structure, which lasts as long as the event does. */
const void *filler_fill(struct filler *filler, const struct event *event);
