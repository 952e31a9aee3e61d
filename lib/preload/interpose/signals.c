/* SPDX-License-Identifier: MIT */
/* Interposers that set a signal's action. libc's call one another directly, so all are here. */
#include "lib/preload/base/real.h"
#include "lib/preload/process/faults.h"
#include "lib/preload/threads/signal-stack.h"

/* libc exports these two, and declares neither here. */
int __sigaction(int number, const struct sigaction *wanted, struct sigaction *previous);
sighandler_t bsd_signal(int number, sighandler_t handler);

static int set_action(__typeof__(&sigaction) real, int number, const struct sigaction *wanted,
		      struct sigaction *previous)
{
	if (wanted && wanted->sa_flags & SA_ONSTACK && wanted->sa_handler != SIG_DFL &&
	    wanted->sa_handler != SIG_IGN)
		signal_stacks_withdraw();
	if (real(number, wanted, previous) != 0)
		return -1;
	if (previous)
		faults_conceal(number, previous);
	if (wanted)
		faults_rearm(number);
	return 0;
}

EXPORT int sigaction(int number, const struct sigaction *restrict wanted,
		     struct sigaction *restrict previous)
{
	return set_action(REAL(sigaction), number, wanted, previous);
}

EXPORT int __sigaction(int number, const struct sigaction *wanted, struct sigaction *previous)
{
	return set_action(REAL(__sigaction), number, wanted, previous);
}

static sighandler_t set_handler(enum real_function which, int number, sighandler_t handler)
{
	__typeof__(&signal) real = real_address(which);
	struct sigaction previous = { .sa_handler = real(number, handler) };

	faults_conceal(number, &previous);
	faults_rearm(number);
	return previous.sa_handler;
}

#define HANDLER_SETTER(name, real)                                 \
	EXPORT sighandler_t name(int number, sighandler_t handler) \
	{                                                          \
		return set_handler(REAL_##real, number, handler);  \
	}

HANDLER_SETTER(signal, signal)
HANDLER_SETTER(bsd_signal, signal)
HANDLER_SETTER(ssignal, signal)
HANDLER_SETTER(sysv_signal, __sysv_signal)
HANDLER_SETTER(__sysv_signal, __sysv_signal)
HANDLER_SETTER(sigset, sigset)

EXPORT int kill(pid_t pid, int number)
{
	faults_note_kill(pid, number);
	return REAL(kill)(pid, number);
}
