// SPDX-License-Identifier: MIT
/* The addresses in a module's code to which control may come other than from the byte before. */
#pragma once

#include "cli/patch/decode.h"

struct targets;

struct targets *targets_create(const struct image *image);
void targets_destroy(struct targets *targets);

/* Whoever decodes from START to the next start reports all that here, to save a second pass. */
void targets_note_instruction(struct targets *targets, const struct instruction *instruction);
void targets_note_decoded(struct targets *targets, uint64_t start);

/* These ask about the addresses in [LOW, HIGH). */
bool targets_has_branch(struct targets *targets, uint64_t low, uint64_t high);
/* Whether the module's data holds one of them, as a table of labels does. */
bool targets_has_pointer(struct targets *targets, uint64_t low, uint64_t high);
bool targets_is_called(const struct targets *targets, uint64_t address);
