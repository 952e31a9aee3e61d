/* SPDX-License-Identifier: MIT */
/* Starts the program, passes signals on to it, and follows its descendants. */
#include "cli/session/family.h"

#include "cli/os/deadline.h"
#include "cli/os/files.h"
#include "cli/os/process.h"
#include "cli/os/program.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

G_GNUC_NORETURN static void become_program(int gate, const char *path, char **argv,
					   char **environment, const struct signals *signals)
{
	GError *error = NULL;
	char go;

	/* The gate closes without a byte if the recorder gives up. */
	if (read(gate, &go, 1) != 1)
		_exit(STATUS_OWN_FAILURE);
	signals_restore(signals);
	program_execute(path, argv, environment, &error);
	notice("%s", error->message);
	_exit(error->code);
}

bool family_prepare(struct family *family, const char *path, char **argv, char **environment,
		    const struct signals *signals, GError **error)
{
	int gate[2];

	if (pipe2(gate, O_CLOEXEC) != 0)
		return fail_errno(error, "cannot create a pipe");
	family->ends = g_array_new(false, false, sizeof(struct process_end));
	family->outsiders = process_children(getpid());
	family->gate = gate[1];
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	pid_t child = fork();

	if (child == 0) {
		close(gate[1]);
		become_program(gate[0], path, argv, environment, signals);
	}
	close(gate[0]);
	family->program = MAX(child, 0);
	return child > 0 || fail_errno(error, "cannot start a process");
}

void family_release(struct family *family)
{
	/* This fails only if the child was killed at the gate, which family_reap() then reports. */
	while (write(family->gate, "", 1) < 0 && errno == EINTR)
		continue;
	close_descriptor(&family->gate);
}

/* Our helpers lead process sessions, so this covers a consumer daemon that was orphaned too. */
static bool is_outsider(const struct family *family, pid_t pid, pid_t session)
{
	for (guint i = 0; i < family->outsiders->len; i++) {
		pid_t outsider = g_array_index(family->outsiders, struct process_status, i).pid;

		if (outsider == pid || outsider == session)
			return true;
	}
	return false;
}

bool family_reap(struct family *family, pid_t watched)
{
	bool watched_ended = false;
	struct process_end end;

	while ((end.pid = waitpid(-1, &end.wait_status, WNOHANG)) > 0) {
		end.time_ns = monotonic_ns();
		watched_ended |= end.pid == watched;
		if (!family->program || is_outsider(family, end.pid, 0))
			continue;
		g_array_append_val(family->ends, end);
		if (end.pid == family->program && !family->program_ended) {
			family->program_ended = true;
			family->program_status = end.wait_status;
		}
	}
	return watched_ended;
}

GArray *family_survivors(const struct family *family)
{
	GArray *children = process_children(getpid());

	for (guint i = children->len; i-- > 0;) {
		struct process_status *child = &g_array_index(children, struct process_status, i);

		if (is_outsider(family, child->pid, child->session))
			g_array_remove_index(children, i);
	}
	return children;
}

bool family_has_ended(const struct family *family)
{
	g_autoptr(GArray) survivors = family->program_ended ? family_survivors(family) : NULL;

	return survivors && survivors->len == 0;
}

static void forward_to(pid_t pid, const struct signalfd_siginfo *info)
{
	bool from_keyboard = info->ssi_code == SI_KERNEL &&
			     (info->ssi_signo == SIGINT || info->ssi_signo == SIGQUIT);

	/* The terminal has sent that to the whole group, and a second Ctrl-C often means more. */
	if (from_keyboard && getpgid(pid) == getpgrp())
		return;
	if ((pid_t) info->ssi_pid != pid)
		kill(pid, info->ssi_signo);
}

void family_forward(const struct family *family, const struct signalfd_siginfo *info)
{
	if (family->gate >= 0 && !family->program_ended) {
		kill(family->program, info->ssi_signo);
		return;
	}
	if (!family->program_ended) {
		forward_to(family->program, info);
		return;
	}

	g_autoptr(GArray) survivors = family_survivors(family);

	for (guint i = 0; i < survivors->len; i++)
		forward_to(g_array_index(survivors, struct process_status, i).pid, info);
}

int family_exit_status(const struct family *family)
{
	int status = family->program_status;

	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void family_deinit(struct family *family)
{
	if (!family->ends)
		return;
	if (family->gate >= 0) {
		close(family->gate);
		if (family->program)
			waitpid(family->program, NULL, 0);
	}
	prctl(PR_SET_CHILD_SUBREAPER, 0);
	g_array_unref(family->ends);
	g_array_unref(family->outsiders);
	*family = (struct family){ 0 };
}
