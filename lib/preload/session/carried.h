/* SPDX-License-Identifier: MIT */
/*
 * The symbols of a plugin, which the trace carries, since the file may be gone or changed by the
 * time that anyone reads it. Call these with the module lock held.
 */
#pragma once

#include "lib/format/symtab.h"

struct carried {
	uint64_t id; /* follows from the text, so it is the same in every process; 0 for none */
	char *text;  /* the `lines` of each threadline:symbols event in turn, each with its zero */
	size_t length, capacity;
};

void carried_init(struct carried *carried, struct elf_image image);
void carried_deinit(struct carried *carried);
/* Does nothing if the same symbols were among the last that this process sent. */
void carried_send(const struct carried *carried);
/* For a state dump, whose session has seen none of those. */
void carried_forget_sent(void);
