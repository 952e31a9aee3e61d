/* SPDX-License-Identifier: MIT */
/*
 * Interposers that follow a C++ exception. Every personality routine calls _Unwind_SetIP just
 * before the unwinder resumes in a function, to clean up or to catch.
 */
#include "lib/preload/calls/landing.h"
#include "lib/preload/elf/runtime.h"
#include "lib/preload/process/caller.h"

#define CALL_ALIGNMENT ((uintptr_t) 16)

EXPORT void *__cxa_begin_catch(void *exception);

EXPORT void _Unwind_SetIP(struct _Unwind_Context *context, uintptr_t landing_pad)
{
	struct unwinder real = runtime_unwinder((uintptr_t) __builtin_return_address(0));
	struct thread *thread = caller_thread();

	if (thread)
		landing_arrive(thread,
			       &(struct landing){
				       /* Next to a stub's frame it is 8 too high; see thunks.S. */
				       .sp = real._Unwind_GetCFA(context) & -CALL_ALIGNMENT,
				       .function = real._Unwind_GetRegionStart(context),
				       .thrown_at = real._Unwind_GetIP(context),
				       .table = real._Unwind_GetLanguageSpecificData(context),
				       .selector = (int) real._Unwind_GetGR(
					       context, __builtin_eh_return_data_regno(1)),
			       });
	real._Unwind_SetIP(context, landing_pad);
}

void *__cxa_begin_catch(void *exception)
{
	struct thread *thread = caller_thread();

	if (thread)
		landing_catch(thread, CALLER_SP());
	return runtime_begin_catch((uintptr_t) __builtin_return_address(0))(exception);
}
