/* SPDX-License-Identifier: MIT */
/* Interposers that rename a thread. */
#include "lib/preload/base/real.h"
#include "lib/preload/calls/calls.h"
#include "lib/preload/patch/capture.h"
#include "lib/preload/process/caller.h"
#include "lib/preload/process/faults.h"
#include "lib/preload/threads/lifecycle.h"

#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

struct renaming {
	pthread_t handle;
	const char *name;
};

static void rename_by_handle(void *data)
{
	const struct renaming *renaming = data;

	lifecycle_rename_handle(renaming->handle, renaming->name);
}

static void note_name(pthread_t handle, const char *name)
{
	struct thread *caller = caller_thread();

	/* A vfork child has its parent's handle. */
	if (caller && caller_is_guest(caller))
		return;
	shielded(rename_by_handle, &(struct renaming){ handle, name });
	/* At once, so that the program's own tracepoints carry the new name too. */
	if (caller)
		calls_sync(caller, 0);
}

EXPORT int pthread_setname_np(pthread_t handle, const char *name)
{
	int error = REAL(pthread_setname_np)(handle, name);

	if (!error)
		note_name(handle, name);
	return error;
}

EXPORT int prctl(int option, ...)
{
	long arguments[4];
	va_list list;

	va_start(list, option);
	for (size_t i = 0; i < ARRAY_SIZE(arguments); i++)
		arguments[i] = va_arg(list, long);
	va_end(list);
	if (unlikely(!is_relocated))
		return (int) unrelocated_syscall(SYS_prctl, option, arguments[0], arguments[1],
						 arguments[2], arguments[3], 0);
	/* A seccomp filter, which these announce, may kill for the rarer system calls of ours. */
	if (option == PR_SET_NO_NEW_PRIVS || option == PR_SET_SECCOMP) {
		faults_disarm();
		capture_stop_copying();
	}

	int result = REAL(prctl)(option, arguments[0], arguments[1], arguments[2], arguments[3]);

	if (result == 0 && option == PR_SET_NAME)
		note_name(pthread_self(), (const char *) arguments[0]);
	return result;
}
