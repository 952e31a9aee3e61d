/* SPDX-License-Identifier: MIT */
/*
 * A thread starts this program again with each of pidfd_spawn() and pidfd_spawnp(), and an empty
 * environment. Exits with 77 where glibc or the kernel lacks them.
 */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>

typedef int spawner(int *, const char *, const posix_spawn_file_actions_t *,
		    const posix_spawnattr_t *, char *const *, char *const *);

static void in_child(void)
{
}

static void start(const char *name, char *program)
{
	spawner *spawn = dlsym(RTLD_DEFAULT, name);
	siginfo_t end;
	int pidfd;
	int error = spawn ? spawn(&pidfd, program, NULL, NULL, (char *[]){ program, "child", NULL },
				  (char *[]){ NULL })
			  : ENOSYS;

	if (error)
		exit(error == ENOSYS ? 77 : 1);
	if (waitid(P_PIDFD, pidfd, &end, WEXITED) != 0 || end.si_status != 0)
		exit(1);
}

static void *launch(void *program)
{
	pthread_setname_np(pthread_self(), "launcher");
	start("pidfd_spawn", program);
	start("pidfd_spawnp", program);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc > 1) {
		in_child();
		return 0;
	}
	return pthread_create(&thread, NULL, launch, argv[0]) || pthread_join(thread, NULL);
}
