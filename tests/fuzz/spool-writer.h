/* SPDX-License-Identifier: MIT */
/* The traced processes of fuzz-spool: they write to the spool what the lines of a script say. */
#pragma once

#include "cli/collector/arena.h"

/* The pid of a process that keeps the rules. No script can name it. */
#define BYSTANDER 0x5a3c9617

/* What follows the name of a step. */
struct line {
	char **words;
	uint64_t numbers[4];
};

struct step {
	const char *name; /* NULL after the last */
	void (*take)(const struct line *line);
};

/* Starts the bystander, and process 101 for the script. */
void writer_init(struct arena *arena);
/* Frees every extent, after the collector has let go. */
void writer_deinit(void);

/* TEXT names a step of the writer's, one of OTHERS, or an event to send. */
void writer_take_step(const char *text, const struct step *others);
/* The bystander makes one more call, after EARLIER ones. */
void writer_call_in_bystander(uint64_t earlier);
/* The collector is emitting an event: a moment to change the spool behind its back. */
void writer_note_event(void);
