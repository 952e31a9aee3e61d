/* SPDX-License-Identifier: MIT */
/* The child process of `inspect`, and the files through which its output comes back. */
#include "cli/inspect/isolate.h"

#include "cli/read/ctf/graph.h"
#include "cli/read/ctf/guard.h"
#include "cli/util/error.h"
#include "cli/util/output.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

struct shared {
	struct guard guard;
	bool finished;
	int status;
	char message[1024];
};

struct isolation {
	isolated_job *job;
	void *data;
	struct shared *shared;
	int out, warnings;
};

static FILE *start_afresh(int fd)
{
	return ftruncate(fd, 0) == 0 && lseek(fd, 0, SEEK_SET) == 0 ? fdopen(fd, "w") : NULL;
}

static bool run_job(const struct isolation *isolation, GError **error)
{
	FILE *out = start_afresh(isolation->out), *warnings = start_afresh(isolation->warnings);

	if (out && warnings &&
	    (!graph_load_plugin(error) || !isolation->job(isolation->data, out, warnings, error)))
		return false;
	if (!out || !warnings || fflush(NULL) != 0 || ferror(out))
		return fail_errno(error, "cannot write a temporary file in %s", g_get_tmp_dir());
	return true;
}

static G_NORETURN void run_child(const struct isolation *isolation, pid_t reader)
{
	struct shared *shared = isolation->shared;
	GError *error = NULL;

	/* A crash here is handled: it must leave neither a core file nor a backtrace. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
	guard_watch(&shared->guard, reader);
	if (!run_job(isolation, &error)) {
		shared->status = error->domain == THREADLINE_ERROR ? error->code : STATUS_FAILED;
		g_strlcpy(shared->message, error->message, sizeof(shared->message));
	}
	shared->finished = true;
	_exit(EXIT_SUCCESS);
}

/* As system(3): Ctrl-C ends the child, and this process lives to clean up. */
static bool run_once(const struct isolation *isolation, GError **error)
{
	int status = 0, lifeline[2]; /* at its end when the child is */

	if (pipe2(lifeline, O_CLOEXEC) != 0)
		return fail_errno(error, "cannot create a pipe");

	pid_t reader = getpid(), pid = fork();

	if (pid == 0)
		run_child(isolation, reader);
	if (pid < 0)
		set_errno_error(error, "cannot start a process to parse the trace");
	close(lifeline[1]);

	sighandler_t before = signal(SIGINT, SIG_IGN);
	bool stalled = !guard_wait(&isolation->shared->guard, lifeline[0]);

	if (stalled)
		kill(pid, SIGKILL);
	if (pid > 0)
		TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
	signal(SIGINT, before);
	close(lifeline[0]);
	if (pid < 0 || stalled)
		return stalled && fail(error, GUARD_STALLED);
	return !WIFSIGNALED(status) || WTERMSIG(status) != SIGINT ||
	       fail_with(error, 128 + SIGINT, "interrupted");
}

static bool run_until_finished(const struct isolation *isolation, GError **error)
{
	struct shared *shared = isolation->shared;
	struct guard *guard = &shared->guard;

	while (run_once(isolation, error)) {
		if (shared->finished)
			return !shared->status ||
			       fail_with(error, shared->status, "%s", shared->message);
		if (guard->restarts == GUARD_MAX_RESTARTS || !guard->in_step)
			return fail(error,
				    "the trace is so damaged that parsing it keeps crashing");
		guard->fatal_steps[guard->restarts++] = guard->step;
	}
	return false;
}

static bool pass_on(const struct isolation *isolation, GError **error)
{
	g_autoptr(GMappedFile) out = g_mapped_file_new_from_fd(isolation->out, FALSE, error);
	g_autoptr(GMappedFile) warnings =
		out ? g_mapped_file_new_from_fd(isolation->warnings, FALSE, error) : NULL;

	if (!warnings)
		return false;
	if (g_mapped_file_get_length(out) > 0)
		fwrite(g_mapped_file_get_contents(out), 1, g_mapped_file_get_length(out), stdout);

	g_autofree char *text =
		g_strndup(g_mapped_file_get_contents(warnings), g_mapped_file_get_length(warnings));

	fflush(stdout);
	for (char *rest = text, *line; (line = strsep(&rest, "\n")) && *line;)
		warning("%s", line);
	return true;
}

bool isolate(isolated_job *job, void *data, GError **error)
{
	struct isolation isolation = { job, data, NULL, -1, -1 };
	struct shared *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
				     MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shared == MAP_FAILED)
		return fail_errno(error, "cannot map memory");
	isolation.shared = shared;
	isolation.out = scratch_file_open(error);
	if (isolation.out >= 0)
		isolation.warnings = scratch_file_open(error);

	bool done = isolation.warnings >= 0 && run_until_finished(&isolation, error);

	if (shared->guard.scratch[0])
		remove_tree(shared->guard.scratch, NULL);
	munmap(shared, sizeof(*shared));
	done = done && pass_on(&isolation, error);
	if (isolation.out >= 0)
		close(isolation.out);
	if (isolation.warnings >= 0)
		close(isolation.warnings);
	return done;
}
