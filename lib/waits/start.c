/* SPDX-License-Identifier: MIT */
/* The library's start. Before it, waiters are listed, but have no unwinder and emit nothing. */
#include "lib/waits/host.h"
#include "lib/waits/modules.h"
#include "lib/waits/pending.h"
#include "lib/waits/real.h"
#include "lib/waits/unwind.h"
#include "lib/waits/wait.h"

#include <errno.h>

static const struct extension_hooks hooks = {
	.unwind = unwind_caller,
	.report = pending_report,
	.thread_ending = wait_note_thread_ending,
};

__attribute__((constructor)) static void start(void)
{
	real_resolve_all();
	modules_init();
	table_init();
	host->attach(&hooks);
	/* C promises this to main(). */
	errno = 0;
}
