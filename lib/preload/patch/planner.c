// SPDX-License-Identifier: MIT
/*
 * A child that execs would send the program SIGCHLD, and its wait() would find it. So the planner
 * is a grandchild. The child between never execs and signals nothing; it shares our memory, to map
 * the plans there, and has descriptors of its own.
 */
#include "lib/preload/patch/planner.h"

#include "lib/preload/base/arch.h"
#include "lib/preload/base/config.h"
#include "lib/preload/base/pool.h"
#include "lib/preload/base/procfs.h"
#include "lib/preload/base/real.h"

#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHILD_STACK_SIZE ((size_t) 32 << 10)
#define STATUS_SIZE 8192

struct job {
	const char **argv;
	char *stacks; /* the grandchild's, then the child's */
	struct range plans;
};

static char initial_filters[32];

/* The line of /proc/self/status that counts the seccomp filters. */
static void read_filters(char line[static sizeof(initial_filters)])
{
	char *status = pages_alloc(STATUS_SIZE);
	const char *at = NULL;

	line[0] = '\0';
	if (!status)
		return;
	procfs_read("/proc/self/status", status, STATUS_SIZE);
	at = strstr(status, "\nSeccomp_filters:");
	if (at)
		strncat(line, at + 1, min_size(strcspn(at + 1, "\n"), sizeof(initial_filters) - 1));
	pages_free(status, STATUS_SIZE);
}

void planner_init(void)
{
	read_filters(initial_filters);
}

static bool has_new_filter(void)
{
	char now[sizeof(initial_filters)];

	read_filters(now);
	return strcmp(now, initial_filters) != 0;
}

/* A child would be the first process of that namespace, which ends when it does. */
static bool has_unused_pid_namespace(void)
{
	char link[64];

	return readlink("/proc/self/ns/pid", link, sizeof(link)) > 0 &&
	       readlink("/proc/self/ns/pid_for_children", link, sizeof(link)) < 0;
}

static int become_planner(void *data)
{
	const struct job *job = data;

	/* With no environment, it is not traced. */
	raw_syscall(SYS_execve, (long) job->argv[0], (long) job->argv, (long) &(char *){ NULL }, 0);
	return 1;
}

static int run_and_map(void *data)
{
	struct job *job = data;
	long file = raw_syscall(SYS_memfd_create, (long) "threadline-plans", 0, 0, 0);

	if (file != STDOUT_FILENO && raw_syscall(SYS_dup3, file, STDOUT_FILENO, 0, 0) < 0)
		return 1;
	raw_syscall(SYS_close, STDERR_FILENO, 0, 0, 0);

	int child = REAL(clone)(become_planner, job->stacks + CHILD_STACK_SIZE,
				CLONE_VM | CLONE_VFORK | SIGCHLD, job);

	/* The status is lost where SIGCHLD is ignored, so the plans must show that they are whole.
	 */
	if (child > 0)
		raw_syscall(SYS_wait4, child, 0, 0, 0);

	size_t size = (size_t) raw_syscall(SYS_lseek, STDOUT_FILENO, 0, SEEK_END, 0);
	void *plans = mmap(NULL, size, PROT_READ, MAP_PRIVATE, STDOUT_FILENO, 0);

	if (plans != MAP_FAILED)
		job->plans = (struct range){ (uintptr_t) plans, size };
	return 0;
}

static bool are_whole(struct range plans, size_t count)
{
	const struct plan_header *plan = (const struct plan_header *) plans.low;

	for (; count && range_holds(plans, (uintptr_t) (plan + 1) - 1); count--)
		plan = plan_end(plan);
	return !count && (uintptr_t) plan == plans.low + plans.size;
}

static void list_arguments(const char **at, const struct patch_target *targets, size_t count)
{
	*at++ = config.planner;
	*at++ = PLAN_VERSION;
	if (config.libcalls)
		*at++ = "--libcalls";
	for (size_t i = 0; i < config.patch_count; i++) {
		*at++ = config.patches[i].verdict ? "--args" : "--patch";
		*at++ = config.patches[i].glob;
	}
	*at++ = "--";
	for (size_t i = 0; i < count; i++) {
		*at++ = targets[i].role;
		*at++ = targets[i].name;
		*at++ = targets[i].path;
		*at++ = targets[i].build_id;
	}
	*at = NULL;
}

const char *planner_run(const struct patch_target *targets, size_t count, struct range *plans)
{
	size_t arguments = 5 + 2 * config.patch_count + 4 * count;
	size_t size = 2 * CHILD_STACK_SIZE + arguments * sizeof(char *);

	if (!config.planner)
		return PLANNER_VARIABLE " is not set";
	if (has_new_filter())
		return "the process has a seccomp filter, which may not let it run the planner";
	if (has_unused_pid_namespace())
		return "the process has a new pid namespace, where it cannot run the planner";

	struct job job = { .stacks = pages_alloc(size) };

	if (!job.stacks)
		return "there is no memory";
	job.argv = (const char **) (job.stacks + 2 * CHILD_STACK_SIZE);
	list_arguments(job.argv, targets, count);

	int child = REAL(clone)(run_and_map, job.stacks + 2 * CHILD_STACK_SIZE,
				CLONE_VM | CLONE_VFORK, &job);

	if (child > 0)
		raw_syscall(SYS_wait4, child, 0, __WCLONE, 0);
	pages_free(job.stacks, size);
	*plans = job.plans;
	if (are_whole(job.plans, count))
		return NULL;
	munmap((void *) job.plans.low, job.plans.size);
	return "the process could not run threadline-planner";
}
