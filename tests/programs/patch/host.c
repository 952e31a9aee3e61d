// SPDX-License-Identifier: MIT
/* Prints all that a tracer could change by its way into library calls. It links plugin.c. */
#include <dlfcn.h>
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

int plugin_work(int value);
void *plugin_address_of_strtod(void);
void *plugin_next(const char *name);

static volatile sig_atomic_t children_ended;
static void *(*volatile opener)(const char *, int) = dlopen;
static jmp_buf escape;

static void note_child(int signal)
{
	(void) signal;
	children_ended++;
}

/* Only the executable's own RUNPATH leads to the file, and both of these end in a jump. */
KEPT void *open_directly(const char *name)
{
	return dlopen(name, RTLD_NOW);
}

KEPT void *open_by_pointer(const char *name)
{
	return opener(name, RTLD_NOW);
}

KEPT static void use_plugin(void *handle)
{
	int (*work)(int) = handle ? (int (*)(int)) dlsym(handle, "plugin_work") : NULL;

	printf("plugin: %d\n", work ? work(5) + work(6) : -1);
	if (handle)
		dlclose(handle);
}

KEPT static void leave(void)
{
	longjmp(escape, 1);
}

KEPT static int run_child(void)
{
	int status = 0;
	pid_t child = vfork();

	if (child == 0)
		_exit(4);
	waitpid(child, &status, 0);
	return WEXITSTATUS(status);
}

int main(int argc, char **argv)
{
	static long sum;

	signal(SIGCHLD, note_child);
	for (int i = 0; i < 100; i++)
		sum += (long) strtod(argc > 1 ? argv[1] : "12", NULL) + plugin_work(i);
	printf("sum: %ld\n", sum);
	printf("equal pointers: %d %d\n", plugin_address_of_strtod() == (void *) strtod,
	       dlsym(RTLD_DEFAULT, "strtod") == (void *) strtod);
	printf("next: %d\n", plugin_next("plugin_work") != NULL);
	use_plugin(open_directly("libloaded.so"));
	use_plugin(open_by_pointer("libloaded.so"));
	printf("children: %d %d", children_ended, waitpid(-1, NULL, WNOHANG | __WALL));
	printf(" %s; first free descriptor: %d\n", strerror(errno), dup(0));
	if (!setjmp(escape))
		leave();
	printf("child: %d\n", run_child());
	return 5;
}
