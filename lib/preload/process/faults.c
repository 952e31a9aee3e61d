/* SPDX-License-Identifier: MIT */
/*
 * The handler writes a note in the spool, restores the default action, and sends its thread the
 * same signal again. That arrives as the handler returns, so the process dies with the registers
 * and the siginfo of the first. The program's own handlers replace ours, and are called by the
 * kernel; but one that is to be called only once goes through us, as the default action follows it.
 */
#include "lib/preload/process/faults.h"

#include "lib/preload/base/clock.h"
#include "lib/preload/base/real.h"
#include "lib/preload/output/output.h"
#include "lib/preload/output/spool/spool.h"
#include "lib/preload/state/process.h"
#include "lib/preload/threads/signal-stack.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

static const int watched[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS };

/* What the program has asked for, while the kernel has one of our handlers in its place. */
static struct sigaction replaced[ARRAY_SIZE(watched)];
static bool armed;
/* The last thread to send one of those signals to its own process. */
static int32_t sender;

static struct sigaction *replaced_of(int number)
{
	for (size_t i = 0; i < ARRAY_SIZE(watched); i++)
		if (watched[i] == number)
			return &replaced[i];
	return NULL;
}

/* Of two threads that fault at once, the first is noted. */
static void note(struct spool_fault fault, bool is_fatal)
{
	struct spool_fault *place = spool_fault();
	int32_t writer = 0;

	if (!place ||
	    !__atomic_compare_exchange_n(&place->writer, &writer, is_fatal ? current_tid() : 0,
					 false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
		return;
	place->tid = fault.tid;
	place->code = fault.code;
	place->address = fault.address;
	place->instruction = fault.instruction;
	place->time = clock_ns();
	STORE_RELEASE(place->signal, fault.signal);
}

static struct spool_fault describe(int number, const siginfo_t *info, const ucontext_t *context)
{
	struct spool_fault fault = { .signal = number, .code = info->si_code };

	if (info->si_code > 0) {
		fault.tid = current_tid();
		fault.address = (uintptr_t) info->si_addr;
		fault.instruction = context_pc(context);
	} else if (info->si_pid == getpid() && info->si_code == SI_TKILL) {
		fault.tid = current_tid();
	} else if (info->si_pid == getpid() && info->si_code == SI_USER) {
		fault.tid = LOAD(sender);
	}
	return fault;
}

static void instead_of_default(int number, siginfo_t *info, void *data)
{
	ucontext_t *context = data;
	int saved_errno = errno;
	long pid = getpid(), tid = current_tid();

	/* A handler that we could not hide from may call this one, with whatever it has. */
	if (info && context) {
		note(describe(number, info, context), true);
		/* The mask that comes back after sigsuspend() may block it. */
		sigdelset(&context->uc_sigmask, number);
	}
	REAL(sigaction)(number, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
	if (!info || raw_syscall(SYS_rt_tgsigqueueinfo, pid, tid, number, (long) info) != 0)
		raw_syscall(SYS_tgkill, pid, tid, number, 0);
	errno = saved_errno;
}

/* The kernel has just put the default action back. */
static void instead_of_one_shot(int number, siginfo_t *info, void *context)
{
	void (*handler)(int, siginfo_t *, void *) = replaced_of(number)->sa_sigaction;

	faults_rearm(number);
	/* The kernel too passes all three, whatever the handler takes. */
	handler(number, info, context);
}

static bool is_ours(const struct sigaction *action)
{
	return action->sa_sigaction == instead_of_default ||
	       action->sa_sigaction == instead_of_one_shot;
}

void faults_conceal(int number, struct sigaction *action)
{
	if (is_ours(action) && replaced_of(number))
		*action = *replaced_of(number);
}

/* False if the action is to stay as it is. */
static bool find_stand_in(const struct sigaction *action, struct sigaction *ours)
{
	*ours = *action;
	if (action->sa_handler != SIG_DFL) {
		ours->sa_sigaction = instead_of_one_shot;
		return action->sa_handler != SIG_IGN && action->sa_flags & SA_RESETHAND &&
		       !is_ours(action);
	}
	ours->sa_sigaction = instead_of_default;
	ours->sa_flags = SA_SIGINFO | SA_ONSTACK;
	sigfillset(&ours->sa_mask);
	return true;
}

void faults_rearm(int number)
{
	struct sigaction *kept = replaced_of(number), action = { 0 }, ours, found;

	/* A vfork child has actions of its own, but our memory. */
	if (!kept || !LOAD(armed) || getpid() != process_facts()->pid ||
	    REAL(sigaction)(number, NULL, &action) != 0 || !find_stand_in(&action, &ours))
		return;
	*kept = action;
	REAL(sigaction)(number, &ours, &found);
	/* Another thread has set an action since we looked. */
	if (found.sa_handler != action.sa_handler && !is_ours(&found))
		REAL(sigaction)(number, &found, NULL);
}

void faults_init(void)
{
	/*
	 * ThreadSanitizer, and whatever else replaces sigaction(), keeps actions of its own. The
	 * first process of a pid namespace outlives the signals whose action is the default.
	 */
	if (!output_is_spooled() || getpid() == 1 ||
	    real_address(REAL_sigaction) != real_address(REAL___sigaction))
		return;
	STORE(armed, true);
	signal_stacks_offer();
	for (size_t i = 0; i < ARRAY_SIZE(watched); i++)
		faults_rearm(watched[i]);
}

void faults_disarm(void)
{
	struct sigaction action;

	if (!LOAD(armed))
		return;
	/* Not on behalf of a vfork child. */
	if (getpid() == process_facts()->pid)
		STORE(armed, false);
	for (size_t i = 0; i < ARRAY_SIZE(watched); i++)
		if (REAL(sigaction)(watched[i], NULL, &action) == 0 && is_ours(&action))
			REAL(sigaction)(watched[i], &replaced[i], NULL);
}

void faults_note_kill(pid_t pid, int number)
{
	if (LOAD(armed) && replaced_of(number) && (pid == 0 || pid == getpid()))
		STORE(sender, current_tid());
}

void faults_note_abort(void)
{
	note((struct spool_fault){ .signal = SIGABRT, .tid = current_tid(), .code = SI_TKILL },
	     false);
}
