/* SPDX-License-Identifier: MIT */
/* The recorder takes its signals from a descriptor, so that none can interrupt a clean-up. */
#include "cli/os/signals.h"

#include "cli/os/files.h"

#include <unistd.h>

bool signals_init(struct signals *signals, GError **error)
{
	static const int numbers[] = { SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGUSR1,
				       SIGUSR2, SIGCHLD, SIGPIPE, SIGXFSZ };
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
		sigaddset(&set, numbers[i]);
	sigprocmask(SIG_BLOCK, &set, &signals->original_mask);
	/* Where SIGCHLD is ignored, the kernel throws exit statuses away. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL },
		  &signals->original_child_action);
	signals->fd = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
	return signals->fd >= 0 || fail_errno(error, "cannot watch for signals");
}

bool signals_next(const struct signals *signals, struct signalfd_siginfo *info)
{
	while (read(signals->fd, info, sizeof(*info)) == sizeof(*info))
		if (info->ssi_signo != SIGPIPE && info->ssi_signo != SIGXFSZ)
			return true;
	return false;
}

bool signal_is_stop_request(int number)
{
	struct sigaction action;

	if (number == SIGHUP)
		return sigaction(SIGHUP, NULL, &action) != 0 || action.sa_handler != SIG_IGN;
	return number == SIGINT || number == SIGTERM || number == SIGQUIT;
}

void signals_restore(const struct signals *signals)
{
	sigaction(SIGCHLD, &signals->original_child_action, NULL);
	sigprocmask(SIG_SETMASK, &signals->original_mask, NULL);
}

void signals_deinit(struct signals *signals)
{
	struct signalfd_siginfo info;

	while (signals_next(signals, &info))
		continue;
	close_descriptor(&signals->fd);
	sigprocmask(SIG_SETMASK, &signals->original_mask, NULL);
}
