/* SPDX-License-Identifier: MIT */
/*
 * Spends CPU time in known places, by its own clock, so that the shares hold on a loaded machine.
 *
 *   split MS       heavy() gets three times as much as light(), in short turns
 *   family MS      a thread, that thread's thread and a child process get MS each
 *   nested PLUGIN  in a signal handler, in a comparison for qsort(), and called from a plugin
 *   inlined MS     in a function that is inlined twice over
 *   clock MS       in the vDSO
 *   fills MS       in memset()
 *   deep MS        below more stack than a sample can hold
 *   generated MS   in code that is in no file, and is named in a perf map
 *   brief COUNT    so many threads get 1 ms each, one after another
 *   serve          prints its pid; then one thread works and two wait, until it is killed
 *   phases         prints its pid; then early(), and after SIGUSR1 late(), until it is killed
 */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Neither inlined nor left by a jump, so each has a frame. */
#define FRAME __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#define INLINED static inline __attribute__((always_inline, no_instrument_function))

static volatile sig_atomic_t is_late;
static long amount_ms;

INLINED long cpu_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* A macro, so that the time is the function's own. */
#define BURN(ms)                                                   \
	for (long end = cpu_us() + 1000 * (ms); cpu_us() < end;) { \
		for (int i = 0; i < 200000; i++)                   \
			__asm__ volatile("");                      \
	}

FRAME void heavy(void){ BURN(30) }

FRAME void light(void){ BURN(10) }

FRAME void split(long ms)
{
	for (long turn = 0; turn < ms / 40; turn++) {
		heavy();
		light();
	}
}

FRAME void *in_inner_thread(void *unused)
{
	pthread_setname_np(pthread_self(), "inner");
	BURN(amount_ms)
	return unused;
}

FRAME void *in_outer_thread(void *unused)
{
	pthread_t thread;

	pthread_setname_np(pthread_self(), "outer");
	pthread_create(&thread, NULL, in_inner_thread, NULL);
	BURN(amount_ms)
	pthread_join(thread, NULL);
	return unused;
}

FRAME void in_child(void){ BURN(amount_ms) }

FRAME void family(void)
{
	pthread_t thread;

	if (fork() == 0) {
		in_child();
		_exit(0);
	}
	pthread_create(&thread, NULL, in_outer_thread, NULL);
	pthread_join(thread, NULL);
	wait(NULL);
}

FRAME void in_handler(int number)
{
	(void) number;
	BURN(100)
}

FRAME int in_comparison(const void *left, const void *right)
{
	BURN(100)
	return left < right;
}

FRAME void in_callback(void){ BURN(100) }

FRAME void nested(const char *path)
{
	int numbers[2] = { 0 };
	void *plugin = dlopen(path, RTLD_NOW);

	signal(SIGUSR2, in_handler);
	raise(SIGUSR2);
	qsort(numbers, 2, sizeof(numbers[0]), in_comparison);
	((void (*)(void (*)(void))) dlsym(plugin, "plugin_calls"))(in_callback);
	dlclose(plugin);
}

INLINED void inner_inlined(void){ BURN(amount_ms) }

INLINED void outer_inlined(void)
{
	inner_inlined();
}

FRAME void holds_inlined(void)
{
	outer_inlined();
}

FRAME void reads_clock(void)
{
	struct timespec now;

	for (long end = cpu_us() + 1000 * amount_ms; cpu_us() < end;)
		for (int i = 0; i < 20000; i++)
			clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

FRAME void fills(void)
{
	static char room[1 << 20];

	for (long end = cpu_us() + 1000 * amount_ms; cpu_us() < end;)
		for (int i = 0; i < 20; i++) {
			memset(room, i, sizeof(room));
			__asm__ volatile("" : : "r"(room) : "memory");
		}
}

FRAME void descend(int levels)
{
	volatile char room[4096];

	room[0] = 0;
	if (levels > room[0])
		descend(levels - 1);
	else
		BURN(amount_ms)
}

/* Counts its argument down, in a frame with a frame pointer. */
FRAME void runs_generated(void)
{
#if defined(__x86_64__)
	static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5, 0x48, 0xff,
					      0xcf, 0x75, 0xfb, 0x5d, 0xc3 };
#else
	static const unsigned int code[] = { 0xa9bf7bfd, 0x910003fd, 0xf1000400,
					     0x54ffffe1, 0xa8c17bfd, 0xd65f03c0 };
#endif
	char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[64];

	memcpy(page, code, sizeof(code));
	__builtin___clear_cache(page, page + sizeof(code));
	mprotect(page, 4096, PROT_READ | PROT_EXEC);
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	puts(path);

	FILE *map = getenv("NO_MAP") ? NULL : fopen(path, "w");

	if (map) {
		fprintf(map, "%lx %zx Compiled.count(long)\n", (unsigned long) page, sizeof(code));
		fclose(map);
	}
	for (long end = cpu_us() + 1000 * amount_ms; cpu_us() < end;)
		((void (*)(long)) page)(1000000);
}

FRAME void *in_brief_thread(void *unused)
{
	BURN(1)
	return unused;
}

FRAME void brief(long count)
{
	for (pthread_t thread; count-- > 0; pthread_join(thread, NULL))
		pthread_create(&thread, NULL, in_brief_thread, NULL);
}

FRAME void *works(void *unused)
{
	pthread_setname_np(pthread_self(), "worker");
	split(1L << 40);
	return unused;
}

FRAME void *waits(void *unused)
{
	pthread_setname_np(pthread_self(), "waiter");
	pause();
	/* Only a signal ends that. */
	abort();
	return unused;
}

FRAME void serve(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, waits, NULL);
	pthread_create(&thread, NULL, works, NULL);
	printf("%d\n", getpid());
	fflush(stdout);
	pthread_join(thread, NULL);
}

static void turn_late(int number)
{
	is_late = number;
}

FRAME void early(void){ BURN(10) }

FRAME void late(void)
{
	BURN(10)
	write(STDOUT_FILENO, ".", 1) == 1 ? (void) 0 : abort();
}

FRAME void phases(void)
{
	signal(SIGUSR1, turn_late);
	for (int turn = 0; turn < 10; turn++)
		early();
	printf("%d\n", getpid());
	fflush(stdout);
	while (!is_late)
		usleep(1000);
	for (;;)
		late();
}

FRAME int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	amount_ms = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	if (strcmp(mode, "split") == 0)
		split(amount_ms);
	else if (strcmp(mode, "family") == 0)
		family();
	else if (strcmp(mode, "nested") == 0)
		nested(argv[2]);
	else if (strcmp(mode, "inlined") == 0)
		holds_inlined();
	else if (strcmp(mode, "clock") == 0)
		reads_clock();
	else if (strcmp(mode, "fills") == 0)
		fills();
	else if (strcmp(mode, "deep") == 0)
		descend(40);
	else if (strcmp(mode, "generated") == 0)
		runs_generated();
	else if (strcmp(mode, "brief") == 0)
		brief(amount_ms);
	else if (strcmp(mode, "serve") == 0)
		serve();
	else if (strcmp(mode, "phases") == 0)
		phases();
	else
		return 2;
	return 0;
}
