/* SPDX-License-Identifier: MIT */
/* Treats plugins as its arguments say, in turn. A step that is followed by `=` takes a file. */
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

static void *plugin;
static const char *path;

static int copy(const char *from, int to)
{
	int source = open(from, O_RDONLY);

	while (sendfile(to, source, NULL, 1 << 30) > 0)
		continue;
	close(source);
	return to;
}

static void *load_from_memory(const char *file)
{
	int fd = copy(file, memfd_create("plugin", 0));
	char name[32];

	snprintf(name, sizeof(name), "/proc/self/fd/%d", fd);
	plugin = dlopen(name, RTLD_NOW);
	close(fd);
	return plugin;
}

static void load(const char *step, const char *file)
{
	int binding = strstr(step, "lazy") ? RTLD_LAZY : RTLD_NOW;

	path = file;
	if (strstr(step, "memory"))
		plugin = load_from_memory(file);
	else if (strstr(step, "namespace"))
		plugin = dlmopen(LM_ID_NEWLM, file, binding);
	else
		plugin = dlopen(file, binding | (strstr(step, "deep") ? RTLD_DEEPBIND : 0));
	if (!plugin) {
		puts(dlerror());
		exit(1);
	}
}

static void call(void *function)
{
	printf("%d\n", ((int (*)(void)) function)());
	fflush(stdout);
}

static void take(const char *step, const char *file)
{
	if (strcmp(step, "call") == 0)
		call(dlsym(plugin, "plug_main"));
	else if (strcmp(step, "call-versioned") == 0)
		call(dlvsym(plugin, "plug_main", "libplug.so"));
	else if (strcmp(step, "close") == 0)
		dlclose(plugin);
	else if (strcmp(step, "unlink") == 0)
		unlink(path);
	else if (strcmp(step, "overwrite") == 0)
		close(copy(file, open(path, O_WRONLY | O_TRUNC)));
	else if (strcmp(step, "rename") == 0)
		rename(file, path);
	else if (strcmp(step, "fork") == 0 && fork() > 0)
		wait(NULL);
	else if (strcmp(step, "await") == 0)
		while (access(file, F_OK) != 0)
			usleep(10000);
	else if (strcmp(step, "die") == 0)
		raise(SIGKILL);
	else if (file)
		load(step, file);
}

int main(int argc, char **argv)
{
	alarm(60);
	for (int i = 1; i < argc; i++) {
		const char *step = strsep(&argv[i], "=");

		take(step, argv[i]);
	}
}
