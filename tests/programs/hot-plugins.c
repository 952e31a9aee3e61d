/* SPDX-License-Identifier: MIT */
/* Loads first.so and second.so in turn, 20 times each, and calls their function 50,000 times. */
#include <dlfcn.h>

static void use(const char *path, const char *name)
{
	void *plugin = dlopen(path, RTLD_NOW);
	void (*function)(void) = (void (*)(void)) dlsym(plugin, name);

	for (int i = 0; i < 50000; i++)
		function();
	dlclose(plugin);
}

int main(void)
{
	for (int i = 0; i < 20; i++) {
		use("./first.so", "first");
		use("./second.so", "second");
	}
	return 0;
}
