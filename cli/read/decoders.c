/* SPDX-License-Identifier: MIT */
/* Which decoders there are, and who is asked first. */
#include "cli/read/decoder.h"

extern const struct decoder threadline_decoder __attribute__((weak));
extern const struct decoder waits_decoder __attribute__((weak));
extern const struct decoder exported_decoder __attribute__((weak));
extern const struct decoder cyg_profile_decoder, ust_modules_decoder, kernel_decoder,
	perf_sched_decoder, kernel_copy_decoder, marks_decoder;

const struct decoder *const *decoders_list(void)
{
	const struct decoder *const all[] = {
		&kernel_copy_decoder, /* takes nothing */
		&exported_decoder,   /* takes all of its traces, whose calls have the stock names */
		&threadline_decoder, /* takes the stock-named calls of the processes that it knows
				      */
		&waits_decoder,       &cyg_profile_decoder, &ust_modules_decoder,
		&kernel_decoder,      &perf_sched_decoder,  &marks_decoder, /* takes what is left */
	};
	static const struct decoder *present[G_N_ELEMENTS(all) + 1];

	for (size_t i = 0, count = 0; i < G_N_ELEMENTS(all); i++)
		if (all[i])
			present[count++] = all[i];
	return present;
}
