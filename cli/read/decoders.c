/* SPDX-License-Identifier: MIT */
/* Which decoders there are, and who is asked first. A new decoder needs one line here. */
#include "cli/read/decoders.h"

/*
 * An event goes to the first decoder that takes it. kernel_copy only passes a kernel's events to
 * the sink, and takes none. Exports and libthreadline.so give calls the same event names as LTTng's
 * cyg-profile does, so their decoders come before that one. marks takes whatever is left.
 */
#define DECODERS(D)            \
	D(perf_decoder)        \
	D(kernel_copy_decoder) \
	D(exported_decoder)    \
	D(threadline_decoder)  \
	D(cyg_profile_decoder) \
	D(ust_modules_decoder) \
	D(kernel_decoder)      \
	D(perf_sched_decoder)  \
	D(sample_decoder)      \
	D(marks_decoder)

#define DECLARE(name) extern const struct decoder name;
DECODERS(DECLARE)

#define LIST(name) &(name),
const struct decoder *const all_decoders[] = { DECODERS(LIST) NULL };
