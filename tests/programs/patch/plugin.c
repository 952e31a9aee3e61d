// SPDX-License-Identifier: MIT
/* A library, to be linked or loaded. It also wraps a function of libc's, as preloads do. */
#include <dlfcn.h>
#include <stdlib.h>

int plugin_work(int value);
void *plugin_address_of_strtod(void);
void *plugin_next(const char *name);

static volatile int loaded;

__attribute__((noinline)) static int plugin_inner(int value)
{
	return value * 2 + loaded;
}

int plugin_work(int value)
{
	return plugin_inner(value) + plugin_inner(value + 1);
}

void *plugin_address_of_strtod(void)
{
	return (void *) strtod;
}

/* An optimiser makes this a jump, so dlsym() takes our caller for its own. */
void *plugin_next(const char *name)
{
	return dlsym(RTLD_NEXT, name);
}

__attribute__((constructor)) static void plugin_start(void)
{
	loaded = plugin_inner(3);
}
