// SPDX-License-Identifier: MIT
/* A library whose constructor starts a thread, which loads a plugin while the program starts. */
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

#define PLUGIN "./libearly.so"

static pthread_t loader;
static int (*work)(int);

static void *load(void *unused)
{
	work = (int (*)(int)) dlsym(dlopen(PLUGIN, RTLD_NOW), "plugin_work");
	return unused;
}

static int is_plugin(struct dl_phdr_info *info, size_t size, void *unused)
{
	(void) size, (void) unused;
	return strcmp(info->dlpi_name, PLUGIN) == 0;
}

__attribute__((constructor)) static void start(void)
{
	pthread_create(&loader, NULL, load, NULL);
	while (!dl_iterate_phdr(is_plugin, NULL))
		sched_yield();
}

__attribute__((destructor)) static void finish(void)
{
	pthread_join(loader, NULL);
	printf("%d\n", work(1));
}
