/* SPDX-License-Identifier: MIT */
/* Which decoders there are, and who is asked first. */
#include "cli/read/decoder.h"

extern const struct decoder threadline_decoder __attribute__((weak));
extern const struct decoder waits_decoder __attribute__((weak));
extern const struct decoder exported_decoder, cyg_profile_decoder, ust_modules_decoder,
	kernel_decoder, perf_sched_decoder, kernel_copy_decoder, marks_decoder;

/*
 * The copy of kernel events takes none of them. Exports and our library use the stock names for
 * calls, so they claim theirs before the stock decoder. Marks are what is left.
 */
const struct decoder *const *decoders_list(void)
{
	const struct decoder *const all[] = {
		&kernel_copy_decoder, &exported_decoder,    &threadline_decoder,
		&waits_decoder,       &cyg_profile_decoder, &ust_modules_decoder,
		&kernel_decoder,      &perf_sched_decoder,  &marks_decoder,
	};
	static const struct decoder *present[G_N_ELEMENTS(all) + 1];

	for (size_t i = 0, count = 0; i < G_N_ELEMENTS(all); i++)
		if (all[i])
			present[count++] = all[i];
	return present;
}
