/* SPDX-License-Identifier: MIT */
/* Interposers for posix_spawn, pidfd_spawn, system and popen, which fork and exec inside libc. */
#include "lib/preload/process/spawn.h"
#include "lib/preload/base/clock.h"
#include "lib/preload/base/real.h"
#include "lib/preload/process/caller.h"
#include "lib/preload/process/environment.h"

#include <alloca.h>
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>

static int spawn(__typeof__(posix_spawn) *real, pid_t *result, const char *program,
		 const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
		 char *const argv[], char *const envp[])
{
	uint64_t start_time = clock_ns();
	pid_t child;
	int error = real(&child, program, actions, attributes, argv,
			 environment_complete(envp, alloca(environment_room(envp))));

	if (error)
		return error;
	if (result)
		*result = child;
	spawn_announce(caller_thread(), child, start_time, CALLER_SP());
	return 0;
}

EXPORT int posix_spawn(pid_t *restrict child, const char *restrict path,
		       const posix_spawn_file_actions_t *restrict actions,
		       const posix_spawnattr_t *restrict attributes, char *const argv[restrict],
		       char *const envp[restrict])
{
	return spawn(REAL(posix_spawn), child, path, actions, attributes, argv, envp);
}

EXPORT int posix_spawnp(pid_t *child, const char *file, const posix_spawn_file_actions_t *actions,
			const posix_spawnattr_t *attributes, char *const argv[], char *const envp[])
{
	return spawn(REAL(posix_spawnp), child, file, actions, attributes, argv, envp);
}

/* glibc has these from 2.39, and the library may be built with an earlier one. */
typedef int pidfd_spawner(int *pidfd, const char *program,
			  const posix_spawn_file_actions_t *actions,
			  const posix_spawnattr_t *attributes, char *const argv[],
			  char *const envp[]);
pidfd_spawner pidfd_spawn, pidfd_spawnp;

/* Not in the common table, where a name that is missing would cost every start a malloc(). */
static void *find_if_present(const char *name)
{
	void *address;

	real_resolve(&address, &name, 1);
	return address;
}

static int spawn_with_pidfd(const char *name, int *pidfd, const char *program,
			    const posix_spawn_file_actions_t *actions,
			    const posix_spawnattr_t *attributes, char *const argv[],
			    char *const envp[])
{
	pidfd_spawner *real = find_if_present(name);
	pid_t (*pid_of)(int) = find_if_present("pidfd_getpid");

	/* For a program that looks the name up. glibc answers so too, where the kernel is old. */
	if (!real)
		return ENOSYS;

	uint64_t start_time = clock_ns();
	int error = real(pidfd, program, actions, attributes, argv,
			 environment_complete(envp, alloca(environment_room(envp))));

	if (error)
		return error;

	int saved_errno = errno;
	pid_t child = pidfd && pid_of ? pid_of(*pidfd) : 0;

	errno = saved_errno;
	spawn_announce(caller_thread(), child > 0 ? child : 0, start_time, CALLER_SP());
	return 0;
}

EXPORT int pidfd_spawn(int *pidfd, const char *path, const posix_spawn_file_actions_t *actions,
		       const posix_spawnattr_t *attributes, char *const argv[], char *const envp[])
{
	return spawn_with_pidfd("pidfd_spawn", pidfd, path, actions, attributes, argv, envp);
}

EXPORT int pidfd_spawnp(int *pidfd, const char *file, const posix_spawn_file_actions_t *actions,
			const posix_spawnattr_t *attributes, char *const argv[], char *const envp[])
{
	return spawn_with_pidfd("pidfd_spawnp", pidfd, file, actions, attributes, argv, envp);
}

/* These two keep the child's pid to themselves; the child finds its parent thread in /proc. */

EXPORT int system(const char *command)
{
	spawn_announce(caller_thread(), 0, clock_ns(), CALLER_SP());
	return REAL(system)(environment_wrap(command, alloca(environment_wrap_room(command))));
}

EXPORT FILE *popen(const char *command, const char *mode)
{
	spawn_announce(caller_thread(), 0, clock_ns(), CALLER_SP());
	return REAL(popen)(environment_wrap(command, alloca(environment_wrap_room(command))), mode);
}
