/* SPDX-License-Identifier: MIT */
/*
 * Stops threads with ptrace(2). PTRACE_SEIZE sends no signal, so however this process ends, the
 * kernel lets the thread go on, and nothing is left pending.
 */
#include "cli/session/sample/stop.h"

#include "cli/os/deadline.h"
#include "cli/os/files.h"
#include "cli/os/process.h"
#include "cli/session/sample/tasks.h"

#include <elf.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#define SCOPE_SETTING "/proc/sys/kernel/yama/ptrace_scope"
/* A thread stops as soon as it gets a CPU, unless it is in an uninterruptible wait. */
#define STOP_LIMIT_MS 2000
#define UNINTERRUPTIBLE_LIMIT_MS 100
#define FIRST_PAUSE_US 10
#define LONGEST_PAUSE_US 1000

struct visit {
	struct tasks *tasks;
	pid_t pid, tid;
	int refusal; /* an errno, or 0 */
	bool timed_out;
};

static bool is_uninterruptible(const struct visit *visit)
{
	struct process_status status;

	return thread_status_read(visit->pid, visit->tid, &status) && status.state == 'D';
}

/* False if the thread has ended or does not stop. */
static bool await_stop(struct visit *visit, int *status)
{
	int64_t limit_ns = deadline_in(STOP_LIMIT_MS);
	int64_t short_limit_ns = deadline_in(UNINTERRUPTIBLE_LIMIT_MS);

	for (gulong pause_us = FIRST_PAUSE_US;; pause_us = MIN(2 * pause_us, LONGEST_PAUSE_US)) {
		pid_t changed = waitpid(visit->tid, status, WNOHANG | __WALL);

		if (changed != 0)
			return changed > 0 && WIFSTOPPED(*status);
		visit->timed_out = monotonic_ns() > limit_ns ||
				   (monotonic_ns() > short_limit_ns && is_uninterruptible(visit));
		if (visit->timed_out)
			return false;
		g_usleep(pause_us);
	}
}

/* A thread of its own, whose end is the only way to let go of one that has not stopped. */
static void *visit_thread(void *data)
{
	struct visit *visit = data;
	struct user_regs_struct user;
	struct iovec place = { &user, sizeof(user) };
	struct registers registers;
	int status;

	if (ptrace(PTRACE_SEIZE, visit->tid, NULL, NULL) != 0) {
		visit->refusal = errno;
		return NULL;
	}
	if (ptrace(PTRACE_INTERRUPT, visit->tid, NULL, NULL) != 0 || !await_stop(visit, &status))
		return NULL;

	/* A 32-bit thread has fewer. */
	bool known =
		ptrace(PTRACE_GETREGSET, visit->tid, GSIZE_TO_POINTER(NT_PRSTATUS), &place) == 0 &&
		place.iov_len == sizeof(user);

	if (known)
		registers_from_ptrace(&registers, &user);
	tasks_take_stopped(visit->tasks, visit->pid, visit->tid, known ? &registers : NULL);
	/* It may have stopped to take a signal, which it must still get. */
	ptrace(PTRACE_DETACH, visit->tid, NULL,
	       GINT_TO_POINTER(status >> 16 == 0 ? WSTOPSIG(status) : 0));
	return NULL;
}

static bool explain_refusal(const struct visit *visit, GError **error)
{
	g_autofree char *scope = read_first_line(SCOPE_SETTING);
	long tracer = process_status_number(visit->tid, "TracerPid");

	if (tracer > 0)
		return fail(error, "cannot stop process %d: process %ld is debugging it",
			    visit->pid, tracer);
	if (scope && strcmp(scope, "0") != 0)
		return fail(
			error,
			"cannot stop process %d: kernel.yama.ptrace_scope is %s; run this as root, or "
			"allow it with 'sudo sysctl kernel.yama.ptrace_scope=0'",
			visit->pid, scope);
	return fail(error,
		    "cannot stop process %d: ptrace: %s; that takes its own user or root, and in a "
		    "container CAP_SYS_PTRACE",
		    visit->pid, g_strerror(visit->refusal));
}

static bool has_ended(const struct visit *visit)
{
	struct process_status status;

	return !thread_status_read(visit->pid, visit->tid, &status) || status.state == 'Z' ||
	       status.state == 'X';
}

static bool take_stack(struct visit *visit, GQueue *entries, GError **error)
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, visit_thread, visit);
	if (errno != 0)
		return fail_errno(error, "cannot start a thread");
	pthread_join(thread, NULL);
	if (has_ended(visit)) {
		entries_add(entries, SAMPLE_EVENT_exit, monotonic_ns(),
			    &(union sample_fields){ .exit = { visit->pid, visit->tid } });
		return true;
	}
	if (visit->timed_out) {
		warning("thread %d did not stop, as one in an uninterruptible wait cannot; its stack is unknown",
			visit->tid);
		tasks_take_stopped(visit->tasks, visit->pid, visit->tid, NULL);
	}
	return !visit->refusal || explain_refusal(visit, error);
}

bool stop_and_unwind(pid_t pid, const char *directory, GError **error)
{
	GQueue entries = G_QUEUE_INIT;
	struct tasks *tasks = tasks_create(&entries);
	struct log *log = log_create(&(struct log_settings){ 0 });
	g_autoptr(GArray) tids = process_threads(pid);
	sigset_t suspension, mask;
	bool done = true;

	/* Ctrl-Z must not suspend us while we hold a thread. */
	sigemptyset(&suspension);
	sigaddset(&suspension, SIGTSTP);
	pthread_sigmask(SIG_BLOCK, &suspension, &mask);
	for (guint i = 0; done && i < tids->len; i++) {
		struct visit visit = { tasks, pid, g_array_index(tids, pid_t, i), 0, false };

		/* The files are opened before the thread is stopped. */
		tasks_adopt(tasks, pid, visit.tid, monotonic_ns());
		done = take_stack(&visit, &entries, error);
	}
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	log_take(log, &entries);
	done = done && log_stream(log, directory, error);
	log_destroy(log);
	tasks_destroy(tasks);
	return done;
}
