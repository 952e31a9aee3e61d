// SPDX-License-Identifier: MIT
/* Decodes one function, to learn what bears on patching its entry. */
#pragma once

#include "cli/patch/targets.h"

struct study {
	uint64_t start, end;
	uint64_t entry; /* where the jump would go: after an endbr64, which must stay */
	bool is_undecodable;
	bool is_instrumented;
	bool reads_return_address;
	bool loops_to_entry;
	bool jumps_indirectly;
	bool takes_own_label;
	bool has_case_at_entry; /* in a table of distances */
};

struct study study_function(const struct image *image, struct targets *targets,
			    const struct image_function *function);
/* Whether the symbol is that of a function's rarely run part, which is jumped to. */
bool is_cold_part(const struct image_function *function);
