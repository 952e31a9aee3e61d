/* SPDX-License-Identifier: MIT */
/* usage: arguments SCENE [COUNT]. Calls with known values; a result follows from the arguments. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __clang__
#define CALLED __attribute__((noinline))
#else
#define CALLED __attribute__((noipa))
#endif
#define UNTRACED __attribute__((no_instrument_function))
#define KEEP(value) __asm__ volatile("nop; nop; nop; nop; nop" : : "g"(value) : "memory")
#define PAGE 4096

static long count;
static jmp_buf way_out;
static volatile sig_atomic_t signals, done;

CALLED const char *echo(const char *text)
{
	KEEP(text);
	return text;
}

CALLED double halve(double x)
{
	KEEP(0);
	return x / 2;
}

CALLED uint64_t invert(uint64_t bits)
{
	KEEP(bits);
	return ~bits;
}

CALLED long twice(long n)
{
	KEEP(n);
	return 2 * n;
}

CALLED int by_tail_call(long n)
{
	KEEP(n);
	return (int) twice(n + 1);
}

CALLED int never_returns(int code)
{
	longjmp(way_out, code);
}

CALLED long plain(long n)
{
	KEEP(n);
	return n;
}

static inline __attribute__((always_inline)) long inlined(long n)
{
	KEEP(n);
	return n;
}

CALLED long outer(long n)
{
	long sum = inlined(n) + plain(n) + (n > 0 ? outer(n - 1) : 0);

	KEEP(sum);
	return sum;
}

CALLED long nest(long depth, const char *label, long sleep_us)
{
	long below = depth > 0 ? nest(depth - 1, label, sleep_us) : sleep_us && usleep(sleep_us);

	KEEP(label);
	return below + 1;
}

CALLED void many(const char *a, const char *b, const char *c, const char *d, const char *e,
		 const char *f, const char *g, const char *h, const char *i, int last)
{
	KEEP(((const char *[]){ a, b, c, d, e, f, g, h, i }));
	KEEP(last);
}

UNTRACED static char *map_pages(int pages)
{
	return mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

UNTRACED static int strings(void)
{
	char *pages = map_pages(3), *x = memset(pages, 'x', 2 * PAGE);

	mprotect(pages + 2 * PAGE, PAGE, PROT_NONE);
	errno = EDOM;
	echo(NULL);
	echo((const char *) 1);
	echo((const char *) UINTPTR_MAX);
	echo("a\"b\\c\n\033[31m</script>");
	echo("\xff\xfe caf\xc3\xa9");
	echo(strcpy(pages + PAGE - 3, "across"));
	echo(pages + 2 * PAGE - 4);
	echo(strcpy(pages + 2 * PAGE - 4, "end"));
	many(x, x, x, x, x, x, x, x, x, 7);
	pages[129] = '\0';
	echo(pages);
	echo(pages + 1);
	return errno != EDOM;
}

UNTRACED static int numbers(void)
{
	KEEP(halve(NAN) + halve(-INFINITY) + halve(-0.0) + halve(0.2) > 0);
	KEEP(invert(0));
	KEEP(by_tail_call(-3));
	if (!setjmp(way_out))
		never_returns(9);
	return 0;
}

UNTRACED static void *flip(void *page)
{
	while (!done) {
		mprotect(page, PAGE, PROT_NONE);
		mprotect(page, PAGE, PROT_READ);
	}
	return NULL;
}

UNTRACED static int race(void)
{
	char *page = strcpy(map_pages(1), "here");
	pthread_t thread;

	pthread_create(&thread, NULL, flip, page);
	for (long i = 0; i < count; i++)
		echo(page);
	done = 1;
	return pthread_join(thread, NULL);
}

UNTRACED static void on_alarm(int number)
{
	signals++;
	KEEP(twice(-number));
}

UNTRACED static void *loop(void *unused)
{
	for (long i = 0; i < count; i++) {
		KEEP(twice(i));
		KEEP(plain(i));
	}
	return unused;
}

/* Prints how many signals came. */
UNTRACED static int interrupted(void)
{
	struct itimerval often = { { 0, 200 }, { 0, 200 } };

	signal(SIGALRM, on_alarm);
	setitimer(ITIMER_REAL, &often, NULL);
	loop(NULL);
	signal(SIGALRM, SIG_IGN);
	return printf("%d\n", signals) < 0;
}

UNTRACED static void *outlive(void *first)
{
	pthread_join((pthread_t) first, NULL);
	echo("last thread");
	return NULL;
}

UNTRACED static int family(void)
{
	static char who[] = "parent";
	pthread_t thread;

	if (fork() == 0)
		_exit(!echo(strcpy(who, "child")));
	wait(NULL);
	echo(who);
	pthread_create(&thread, NULL, outlive, (void *) pthread_self());
	pthread_exit(NULL);
}

/* Some of the long calls are open when a batch fills. */
UNTRACED static int slow_and_quick(void)
{
	for (long i = 0; i < count; i++) {
		char label[32];

		snprintf(label, sizeof(label), "round %ld", i / 2);
		nest(10, label, i % 2 ? 1100 : 0);
	}
	return 0;
}

UNTRACED static int confined(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { sizeof(rules) / sizeof(*rules), rules };

	echo("before");
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
		return 1;
	return printf("%p\n", echo("after")) < 0;
}

UNTRACED static int imports(const char *path)
{
	int fd = open(path, O_RDONLY);

	KEEP(getenv("THREADLINE_TEST_WORD"));
	return printf("%d\n", fd) < 0;
}

UNTRACED int main(int argc, char **argv)
{
	const char *scene = argc > 1 ? argv[1] : "";

	count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	return !strcmp(scene, "strings")       ? strings()
	       : !strcmp(scene, "numbers")     ? numbers()
	       : !strcmp(scene, "race")        ? race()
	       : !strcmp(scene, "loop")        ? loop(NULL) != NULL
	       : !strcmp(scene, "interrupted") ? interrupted()
	       : !strcmp(scene, "family")      ? family()
	       : !strcmp(scene, "confined")    ? confined()
	       : !strcmp(scene, "slow")        ? slow_and_quick()
	       : !strcmp(scene, "outer")       ? outer(count) < 0
					       : imports(scene);
}
