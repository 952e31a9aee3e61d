// SPDX-License-Identifier: MIT
/* A thread for each argument loads that plugin, calls it once and unloads it, again and again. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#define ROUNDS 60
#define THREADS_MAX 8

static void *reload(void *path)
{
	long sum = 0;

	for (int i = 0; i < ROUNDS; i++) {
		void *plugin = dlopen(path, RTLD_NOW);
		int (*work)(int) = (int (*)(int)) dlsym(plugin, "plugin_work");

		sum += work(i);
		dlclose(plugin);
	}
	return (void *) sum;
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS_MAX];
	void *sum;

	for (int i = 1; i < argc; i++)
		pthread_create(&threads[i], NULL, reload, argv[i]);
	for (int i = 1; i < argc; i++) {
		pthread_join(threads[i], &sum);
		printf("%ld\n", (long) sum);
	}
	return 0;
}
