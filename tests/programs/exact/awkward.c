/* SPDX-License-Identifier: MIT */
/* usage: awkward HOW [ARG]... Things that real servers do around fork, plugins and privileges. */
#include "truth.h"

#include <dlfcn.h>
#include <elf.h>
#include <pthread.h>
#include <pty.h>
#include <signal.h>
#include <sys/wait.h>

#ifdef LOCKING_MALLOC
static pthread_mutex_t heap_lock = PTHREAD_MUTEX_INITIALIZER;

void *__libc_calloc(size_t count, size_t size);

UNTRACED static void lock_heap(void)
{
	pthread_mutex_lock(&heap_lock);
}

UNTRACED static void unlock_heap(void)
{
	pthread_mutex_unlock(&heap_lock);
}

UNTRACED void *calloc(size_t count, size_t size)
{
	lock_heap();

	void *block = __libc_calloc(count, size);

	unlock_heap();
	return block;
}

UNTRACED void *malloc(size_t size)
{
	return calloc(1, size);
}

UNTRACED __attribute__((constructor)) static void guard_heap_at_fork(void)
{
	pthread_atfork(lock_heap, unlock_heap, unlock_heap);
}
#endif

static void run_child(const struct at *from, int on_terminal)
{
	ENTER(from);
	int terminal, status;
	pid_t me = gettid(), child = on_terminal ? forkpty(&terminal, NULL, NULL, NULL) : fork();

	if (child == 0) {
		BORN(me);
		leaf(&here);
		_exit(0);
	}
	REQUIRE(waitpid(child, &status, 0) == child && status == 0);
	LEAVE();
}

/* Prints its pid, and ends when the file "stop" exists. */
UNTRACED static void fork_until_stopped(const struct at *from)
{
	alarm(120);
	dprintf(STDOUT_FILENO, "%d\n", getpid());
	while (access("stop", F_OK) != 0)
		run_child(from, 0);
}

UNTRACED static void *load_forever(void *plugin)
{
	for (;; usleep(100))
		dlclose(dlopen(plugin, RTLD_NOW));
	return NULL;
}

UNTRACED static void *crash(void *unused)
{
	leaf(NULL);
	raise(SIGKILL);
	return unused;
}

/* As programs do to make room for a long title. */
UNTRACED static void overwrite_environment(void)
{
	for (char **variable = environ; *variable; variable++) {
		char *old = *variable;

		*variable = strdup(old);
		memset(old, 0, strlen(old));
	}
}

/* As Go's run-time does. */
UNTRACED static unsigned long page_size_after(char **arguments_end)
{
	char **at = arguments_end + 1;

	while (*at++)
		;
	for (const Elf64_auxv_t *entry = (const void *) at; entry->a_type; entry++)
		if (entry->a_type == AT_PAGESZ)
			return entry->a_un.a_val;
	return 0;
}

UNTRACED static void run_plugins(char **paths)
{
	for (; *paths; paths++) {
		int (*rethrow)(void) = dlsym(dlopen(*paths, RTLD_NOW), "rethrow");

		REQUIRE(rethrow && !dlopen("/nonexistent", RTLD_NOW));
		printf("caught %d\n", rethrow());
		REQUIRE(dlerror());
	}
}

int main(int argc, char **argv)
{
	ENTER(NULL);
	const char *how = argc > 1 ? argv[1] : "";
	pthread_t thread;

	if (strcmp(how, "title") == 0)
		overwrite_environment();
	if (strcmp(how, "auxv") == 0)
		printf("%lu\n", page_size_after(argv + argc));
	if (strcmp(how, "plugins") == 0)
		run_plugins(argv + 2);
	if (strcmp(how, "chroot") == 0)
		REQUIRE(chroot(".") == 0);
	if (strcmp(how, "setuid") == 0)
		REQUIRE(setuid(65534) == 0 && !pthread_create(&thread, NULL, crash, NULL) &&
			pause());
	if (strcmp(how, "loading") == 0)
		REQUIRE(pthread_create(&thread, NULL, load_forever, argv[2]) == 0);
	if (strcmp(how, "forking") == 0)
		fork_until_stopped(&here);
	fflush(stdout);
	for (int i = strcmp(how, "loading") == 0 ? 40 : 1; i > 0; i--)
		run_child(&here, strcmp(how, "terminal") == 0);
	LEAVE();
	return 0;
}
