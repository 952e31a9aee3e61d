/* SPDX-License-Identifier: MIT */
/*
 * usage: crashes HOW [HANDLER]
 *
 * The thread "culprit" dies in decode(), in the way that HOW names, long after its last call, while
 * "busy" calls step() to the end. HANDLER names a handler of the program's own. All that the
 * program can see of its signals goes to standard output, which must not depend on a tracer.
 */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define UNTRACED __attribute__((no_instrument_function))
#define TRACED __attribute__((noinline))

static const char *how, *handler = "";
static int *volatile nowhere = (int *) 0x40;
static volatile int zero;

UNTRACED static int is(const char *word, const char *name)
{
	return strcmp(word, name) == 0;
}

UNTRACED static void show_signals(void)
{
	stack_t stack;

	for (int number = 1; number < SIGRTMIN - 2; number++) {
		struct sigaction action;

		sigaction(number, NULL, &action);
		dprintf(1, "%d:%d,%x,%d ", number,
			action.sa_handler == SIG_DFL   ? 0
			: action.sa_handler == SIG_IGN ? 1
						       : 2,
			(unsigned int) action.sa_flags, sigismember(&action.sa_mask, SIGUSR2));
	}
	sigaltstack(NULL, &stack);
	dprintf(1, "stack %x,%zu\n", (unsigned int) stack.ss_flags, stack.ss_size);
}

UNTRACED static void on_signal(int number)
{
	show_signals();
	if (is(handler, "raises") || is(handler, "kills") || is(handler, "own-stack"))
		dprintf(1, "was ours: %d\n", signal(number, SIG_DFL) == on_signal);
	if (is(handler, "raises"))
		raise(number);
	if (is(handler, "kills")) {
		kill(getpid(), number);
		pause();
	}
	if (is(handler, "exits"))
		_exit(7);
}

/* It asks for an alternate stack, gets the thread's own, and needs much of that. */
UNTRACED static void on_usr1(int number)
{
	char large[1 << 20];

	memset(large, number, sizeof(large));
	dprintf(1, "%d\n", ((volatile char *) large)[0]);
}

UNTRACED static void set_handler(void)
{
	int number = is(how, "abort") ? SIGABRT : SIGSEGV;
	struct sigaction action = { .sa_handler = on_signal };

	sigaddset(&action.sa_mask, SIGUSR2);
	if (is(handler, "large")) {
		sigaction(SIGUSR1,
			  &(struct sigaction){ .sa_handler = on_usr1, .sa_flags = SA_ONSTACK },
			  NULL);
	} else if (is(handler, "raises")) {
		dprintf(1, "was the default: %d\n", signal(number, on_signal) == SIG_DFL);
	} else if (*handler) {
		action.sa_flags = is(handler, "once")        ? (int) SA_RESETHAND
				  : is(handler, "own-stack") ? SA_ONSTACK
							     : 0;
		sigaction(number, &action, NULL);
	}
}

/* It kills for what a handler of fatal signals would do. */
UNTRACED static void enter_sandbox(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigaction, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
	      &(struct sock_fprog){ sizeof(rules) / sizeof(*rules), rules });
}

UNTRACED TRACED static int descend(void)
{
	volatile char room[4096];

	room[0] = (char) zero;
	return zero ? 0 : descend() + room[0];
}

UNTRACED static void block_signals(void)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
}

TRACED static void decode(void)
{
	usleep(30000);
	if (is(how, "abort"))
		abort();
	if (is(how, "overflow"))
		descend();
	if (is(how, "trap"))
		__builtin_trap();
	if (is(how, "bus"))
		*(volatile char *) mmap((void *) 0x10000000, 4096, PROT_WRITE, MAP_SHARED,
					memfd_create("empty", 0), 0) = 1;
	if (is(how, "killed"))
		kill(getpid(), SIGKILL);
	if (is(how, "outside") && system("kill -SEGV $PPID") == 0)
		pause();
	if (is(how, "blocked"))
		block_signals();
	if (is(how, "sandbox"))
		enter_sandbox();
	*nowhere = 1;
}

static void *culprit(void *unused)
{
	static char room[1 << 16];

	pthread_setname_np(pthread_self(), "culprit");
	show_signals();
	if (is(handler, "own-stack"))
		sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof(room) }, NULL);
	if (is(handler, "large"))
		raise(SIGUSR1);
	decode();
	return unused;
}

TRACED static void step(void)
{
	usleep(100);
}

static void *busy(void *unused)
{
	pthread_setname_np(pthread_self(), "busy");
	while (!zero)
		step();
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t threads[2];
	int status;

	how = argv[1];
	handler = argc > 2 ? argv[2] : "";
	if (is(how, "child") && fork()) {
		wait(&status);
		dprintf(1, "the child's status: %x\n", (unsigned int) status);
		return 0;
	}
	show_signals();
	set_handler();
	if (is(handler, "large"))
		raise(SIGUSR1);
	pthread_create(&threads[0], NULL, busy, NULL);
	pthread_create(&threads[1], NULL, culprit, NULL);
	pthread_join(threads[1], NULL);
	return 1;
}
