/* SPDX-License-Identifier: MIT */
/*
 * usage: sandboxed exit|_exit|trespass CALLS DEPTH
 *
 * After their first calls, the main thread and a second one allow themselves only the system calls
 * that recording is said to need. Each then calls step() CALLS times, descend() DEPTH times, one
 * inside the other, and ends. A forked child does the same first. "trespass" makes another system
 * call, to show that the filter kills.
 */
#include "common.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define ALLOW(name)                                            \
	BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), \
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

static long calls, depth;

UNTRACED static void enter_sandbox(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		ALLOW(futex),
		ALLOW(clock_gettime),
		ALLOW(rt_sigprocmask),
		ALLOW(getpid),
		ALLOW(gettid),
		ALLOW(mmap),
		ALLOW(munmap),
		ALLOW(mremap),
		ALLOW(mprotect),
		ALLOW(madvise),
		ALLOW(exit),
		ALLOW(exit_group),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
	};
	const struct sock_fprog filter = { sizeof(rules) / sizeof(*rules), rules };

	REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
	REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

TRACED static void descend(long levels)
{
	if (levels > 1)
		descend(levels - 1);
}

static void *work(void *unused)
{
	enter_sandbox();
	make_steps(calls);
	descend(depth);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	REQUIRE(argc == 4);
	calls = number(argv[2]);
	depth = number(argv[3]);

	pid_t child = strcmp(argv[1], "trespass") == 0 ? 0 : must_fork();

	if (child)
		reap(child);
	REQUIRE(pthread_create(&thread, NULL, work, NULL) == 0);
	work(NULL);
	pthread_join(thread, NULL);
	if (strcmp(argv[1], "trespass") == 0)
		syscall(SYS_getppid);
	if (strcmp(argv[1], "_exit") == 0)
		_exit(0);
	return 0;
}
