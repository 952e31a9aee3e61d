/* SPDX-License-Identifier: MIT */
/*
 * Reads a stream of batches straight from its bytes, where libbabeltrace2 would build an object for
 * each word. It takes only a stream that is sound from end to end and has lost nothing, so all that
 * is said of damage and loss comes from stream.c.
 */
#pragma once

#include "cli/read/ctf/raw-classes.h"

struct raw;

/* The stream at its first event; NULL if it has none, or is not for this reader. */
struct raw *raw_open(struct raw_classes *classes, const char *path);
void raw_close(struct raw *raw);

/* Of the event at hand, as `clock` in struct stream. */
uint64_t raw_clock(const struct raw *raw);
void raw_send(struct raw *raw, uint32_t trace);
/* False at the end. */
bool raw_advance(struct raw *raw);
