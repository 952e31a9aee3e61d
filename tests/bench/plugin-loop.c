/* SPDX-License-Identifier: MIT */
/* usage: plugin-loop COUNT. Loads ./plugin-N.so and calls each; prints the milliseconds that took.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double) now.tv_sec * 1e3 + (double) now.tv_nsec / 1e6;
}

int main(int argc, char **argv)
{
	double start = now_ms();

	for (long i = argc > 1 ? atol(argv[1]) : 0; i > 0; i--) {
		char path[64];

		snprintf(path, sizeof(path), "./plugin-%ld.so", i);

		void *plugin = dlopen(path, RTLD_NOW);
		void (*run)(void) = plugin ? (void (*)(void)) dlsym(plugin, "run") : NULL;

		if (!run)
			return 1;
		run();
	}
	printf("%.1f\n", now_ms() - start);
	return 0;
}
