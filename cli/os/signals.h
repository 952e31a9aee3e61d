/* SPDX-License-Identifier: MIT */
/* The recorder takes its signals from a descriptor, so that none can interrupt a clean-up. */
#pragma once

#include "cli/util/error.h"

#include <signal.h>
#include <sys/signalfd.h>

struct signals {
	int fd;
	sigset_t original_mask;
	struct sigaction original_child_action;
};

bool signals_init(struct signals *signals, GError **error);
/* False when none is pending. */
bool signals_next(const struct signals *signals, struct signalfd_siginfo *info);
/* Whether the signal asks for the end. As after nohup(1), an ignored SIGHUP does not. */
bool signal_is_stop_request(int number);
/* Gives a child the signal state that the recorder was started with. */
void signals_restore(const struct signals *signals);
/* Drops what is pending, which was meant for a recording that is over. */
void signals_deinit(struct signals *signals);
