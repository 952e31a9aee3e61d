/* SPDX-License-Identifier: MIT */
/* Constructors, destructors and plugins, in a program with an instrumented allocator of its own. */
#include <errno.h>

#include "truth.h"

#include <dlfcn.h>
#include <pthread.h>

void linked_run(const struct at *from);

#ifdef OWN_MALLOC
static pthread_mutex_t heap_lock = PTHREAD_MUTEX_INITIALIZER;

/* Calls hooks with the lock held, so a hook that allocated would hang. */
NOINLINE static void *carve(size_t size)
{
	static _Alignas(16) char heap[64 << 20];
	static size_t used;
	char *block = heap + used + 16;

	((size_t *) block)[-1] = size;
	used += 16 + (size + 15) / 16 * 16;
	return used < sizeof(heap) ? block : NULL;
}

void *malloc(size_t size)
{
	pthread_mutex_lock(&heap_lock);

	void *block = carve(size);

	pthread_mutex_unlock(&heap_lock);
	return block;
}

void free(void *block)
{
	(void) block;
}

void *calloc(size_t count, size_t size)
{
	void *(*volatile allocate)(size_t) = malloc;

	return allocate(count * size);
}

void *realloc(void *old, size_t size)
{
	void *block = malloc(size);
	size_t old_size = old ? ((size_t *) old)[-1] : 0;

	return old && block ? memcpy(block, old, old_size < size ? old_size : size) : block;
}
#endif

static void *use_plugin(const struct at *from, const char *path, const char *function)
{
	ENTER(from);
	void *plugin = dlopen(path, RTLD_NOW);

	REQUIRE(plugin);

	void (*run)(const struct at *) = dlsym(plugin, function);

	run(&here);
	dlclose(plugin);
	LEAVE();
	return run;
}

static void *in_thread(void *creator)
{
	BORN(*(pid_t *) creator);
	ENTER(NULL);
	linked_run(&here);
	LEAVE();
	return NULL;
}

__attribute__((constructor)) static void begin(void)
{
	ENTER(NULL);
	LEAVE();
}

__attribute__((destructor)) static void end(void)
{
	ENTER(NULL);
	LEAVE();
}

int main(void)
{
	int first_errno = errno;
	ENTER(NULL);
	pid_t tid = gettid();
	pthread_t thread;

	printf("errno at main: %d\n", first_errno);
	printf("first descriptor: %d\n", dup(1));
	pthread_create(&thread, NULL, in_thread, &tid);
	pthread_join(thread, NULL);

	/* Found by the program's RUNPATH, and by its $ORIGIN. */
	void *one = use_plugin(&here, "libone.so", "one_run");
	void *two = use_plugin(&here, "$ORIGIN/plugins/libtwo.so", "two_run");

	fprintf(stderr, "plugins at one address: %d\n", one == two);
	LEAVE();
	return 0;
}
