/* SPDX-License-Identifier: MIT */
/* Interposers for the exec family. libc's members call one another directly, so all are here. */
#include "lib/preload/base/real.h"
#include "lib/preload/calls/calls.h"
#include "lib/preload/output/output.h"
#include "lib/preload/process/caller.h"
#include "lib/preload/process/environment.h"
#include "lib/preload/process/exit.h"
#include "lib/preload/process/vfork.h"

#include <alloca.h>
#include <errno.h>
#include <stdarg.h>
#include <unistd.h>

struct exec {
	enum real_function function;
	int fd, flags;
	const char *path;
	char *const *argv, *const *envp;
	struct thread *thread;
	int error;
};

static void announce(const struct exec *exec)
{
	bool fits = exec->path && strnlen(exec->path, FACTS_PATH_MAX) < FACTS_PATH_MAX;

	EMIT(process_exec, .pid = exec->thread->facts->pid, .tid = exec->thread->facts->tid,
	     .error = exec->error, .path = fits ? exec->path : "");
}

static void before(void *data)
{
	struct exec *exec = data;

	if (caller_is_guest(exec->thread)) {
		vfork_flush_guest(exec->thread);
	} else {
		exit_quiesce(exec->thread);
		direct_hide(&exec->thread->direct);
	}
	announce(exec);
}

static void after_failure(void *data)
{
	struct exec *exec = data;

	announce(exec);
	direct_show(&exec->thread->direct, RESTACK_SHOWN);
	shield_release();
}

static int run(struct exec exec)
{
	char *const *envp = environment_complete(exec.envp, alloca(environment_room(exec.envp)));

	exec.thread = process_has_started() ? caller_thread() : NULL;
	if (exec.thread) {
		calls_sync_for_good(exec.thread, CALLER_SP());
		shielded(before, &exec);
	}
	if (exec.function == REAL_execve)
		REAL(execve)(exec.path, exec.argv, envp);
	else if (exec.function == REAL_execvpe)
		REAL(execvpe)(exec.path, exec.argv, envp);
	else if (exec.function == REAL_fexecve)
		REAL(fexecve)(exec.fd, exec.argv, envp);
	else
		REAL(execveat)(exec.fd, exec.path, exec.argv, envp, exec.flags);
	exec.error = errno;
	if (exec.thread)
		shielded(after_failure, &exec);
	return -1;
}

EXPORT int execve(const char *path, char *const argv[], char *const envp[])
{
	return run((struct exec){ REAL_execve, .path = path, .argv = argv, .envp = envp });
}

EXPORT int execvpe(const char *file, char *const argv[], char *const envp[])
{
	return run((struct exec){ REAL_execvpe, .path = file, .argv = argv, .envp = envp });
}

EXPORT int fexecve(int fd, char *const argv[], char *const envp[])
{
	return run((struct exec){ REAL_fexecve, fd, .argv = argv, .envp = envp });
}

EXPORT int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags)
{
	return run((struct exec){ REAL_execveat, fd, flags, path, argv, .envp = envp });
}

EXPORT int execv(const char *path, char *const argv[])
{
	return run((struct exec){ REAL_execve, .path = path, .argv = argv, .envp = environ });
}

EXPORT int execvp(const char *file, char *const argv[])
{
	return run((struct exec){ REAL_execvpe, .path = file, .argv = argv, .envp = environ });
}

static int run_list(enum real_function function, const char *path, const char *first, va_list list,
		    bool with_environment)
{
	size_t count = 1;
	va_list counting;

	va_copy(counting, list);
	for (const char *argument = first; argument; argument = va_arg(counting, const char *))
		count++;
	va_end(counting);

	char **argv = alloca(count * sizeof(*argv));

	argv[0] = (char *) first;
	for (size_t i = 1; i < count; i++)
		argv[i] = va_arg(list, char *);
	return run(
		(struct exec){ function, .path = path, .argv = argv,
			       .envp = with_environment ? va_arg(list, char *const *) : environ });
}

#define LIST_EXEC(name, function, with_environment)                                   \
	EXPORT int name(const char *path, const char *first, ...)                     \
	{                                                                             \
		va_list list;                                                         \
		va_start(list, first);                                                \
		int result = run_list(function, path, first, list, with_environment); \
		va_end(list);                                                         \
		return result;                                                        \
	}

LIST_EXEC(execl, REAL_execve, false)
LIST_EXEC(execlp, REAL_execvpe, false)
LIST_EXEC(execle, REAL_execve, true)
