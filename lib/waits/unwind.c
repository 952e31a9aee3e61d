/* SPDX-License-Identifier: MIT */
/* Walks the machine stack by the .eh_frame tables, so it needs no frame pointers. */
#include "lib/waits/unwind.h"

#include "lib/waits/modules.h"

#include <sys/auxv.h>
#include <unwind.h>

struct walk {
	uint64_t *frames; /* innermost first */
	uint32_t depth, capacity;
	uintptr_t entry_point;
	bool beyond_libc; /* one of the frames is not libc's */
};

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *context, void *data)
{
	struct walk *walk = data;
	int interrupted = 0;
	uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);

	if (!address || walk->depth == walk->capacity ||
	    _Unwind_GetRegionStart(context) == walk->entry_point)
		return _URC_END_OF_STACK;
	/* After a call that never returns, the return address is in the next function. */
	address -= !interrupted;
	if (!modules_is_ours(address)) {
		walk->frames[walk->depth++] = address;
		walk->beyond_libc = walk->beyond_libc || !modules_is_libc(address);
	} else if (!walk->beyond_libc) {
		/* As in a fork: our wrapper called libc, which called our handler. */
		walk->depth = 0;
	}
	return _URC_NO_REASON;
}

uint32_t unwind_caller(uint64_t *frames, uint32_t capacity)
{
	struct walk walk = { frames, 0, capacity, getauxval(AT_ENTRY), false };

	_Unwind_Backtrace(take_frame, &walk);
	/* A stack begins at main() or the start routine, as one of traced calls does. */
	while (walk.depth > 0 && modules_is_libc(frames[walk.depth - 1]))
		walk.depth--;
	for (uint32_t i = 0; i < walk.depth / 2; i++) {
		uint64_t inner = frames[i];

		frames[i] = frames[walk.depth - 1 - i];
		frames[walk.depth - 1 - i] = inner;
	}
	return walk.depth;
}
