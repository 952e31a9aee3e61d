/* SPDX-License-Identifier: MIT */
/* Which decoders there are, and who is asked first. */
#include "cli/read/decoder.h"

extern const struct decoder kernel_copy_decoder, exported_decoder, threadline_decoder,
	cyg_profile_decoder, ust_modules_decoder, kernel_decoder, perf_sched_decoder, marks_decoder;

/*
 * The copy of kernel events takes none of them. Exports and our library use the stock names for
 * calls, so they claim theirs before the stock decoder. Marks are what is left.
 */
const struct decoder *const all_decoders[] = {
	&kernel_copy_decoder, &exported_decoder,    &threadline_decoder,
	&cyg_profile_decoder, &ust_modules_decoder, &kernel_decoder,
	&perf_sched_decoder,  &marks_decoder,       NULL,
};
