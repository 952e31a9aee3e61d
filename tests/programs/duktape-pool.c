/* SPDX-License-Identifier: MIT */
/*
 * usage: duktape-pool [SIZE]. One JavaScript interpreter in each thread of a nested, named pool:
 * main starts two teams, and each team two workers.
 *
 * Duktape seeds its hashes and its sort from addresses and the time. Each thread gets a heap at a
 * fixed address and the clock stands still, so that every run makes the same calls.
 */
#include <duktape.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>

#define UNTRACED __attribute__((no_instrument_function))
#define TEAMS 2
#define WORKERS 2
#define ARENA_SIZE ((size_t) 1 << 30)
#define FIRST_ARENA ((size_t) 1 << 40)

static const char *const scripts[TEAMS * WORKERS] = {
	"function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }"
	"var sum = 0; for (var i = 0; i < size; i++) sum += fib(9); sum",
	"var list = []; for (var i = 0; i < 20 * size; i++) list.push(i * 7919 % 1009);"
	"list.sort(function (a, b) { return a - b; })[size]",
	"var n = 0; for (var i = 0; i < 3 * size; i++)"
	" n += JSON.parse(JSON.stringify({ id: i, tags: ['a', 'b' + i] })).tags[1].length; n",
	"var n = 0; for (var i = 0; i < 3 * size; i++)"
	" try { n += /(\\d+)-/.exec(i + '-x')[1].length; if (i % 5 == 0) null.x; } catch (e) { n++; } n",
};

struct worker {
	int index;
	char *free;
	double result;
};

static struct worker workers[TEAMS * WORKERS];
static int size;

UNTRACED int gettimeofday(struct timeval *now, void *zone)
{
	(void) zone;
	*now = (struct timeval){ 0, 0 };
	return 0;
}

UNTRACED static void *reallocate(void *data, void *old, size_t bytes)
{
	struct worker *worker = data;
	size_t *block = (size_t *) worker->free + 2;

	block[-1] = bytes;
	worker->free = (char *) block + (bytes + 15) / 16 * 16;
	if (old)
		memcpy(block, old, bytes < ((size_t *) old)[-1] ? bytes : ((size_t *) old)[-1]);
	return block;
}

UNTRACED static void *allocate(void *data, size_t bytes)
{
	return reallocate(data, NULL, bytes);
}

UNTRACED static void release(void *data, void *block)
{
	(void) data;
	(void) block;
}

static void *run_worker(void *data)
{
	struct worker *worker = data;
	char name[16];

	snprintf(name, sizeof(name), "js-%d.%d", worker->index / WORKERS % 10,
		 worker->index % WORKERS);
	pthread_setname_np(pthread_self(), name);
	worker->free =
		mmap((char *) FIRST_ARENA + worker->index * ARENA_SIZE, ARENA_SIZE,
		     PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	duk_context *context = duk_create_heap(allocate, reallocate, release, worker, NULL);

	duk_push_int(context, size);
	duk_put_global_string(context, "size");
	duk_eval_string(context, scripts[worker->index]);
	worker->result = duk_to_number(context, -1);
	duk_destroy_heap(context);
	return NULL;
}

static void start_and_join(void *(*run)(void *), struct worker *first, size_t step)
{
	pthread_t threads[2];

	for (size_t i = 0; i < 2; i++)
		if (pthread_create(&threads[i], NULL, run, first + i * step) != 0)
			abort();
	for (size_t i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
}

static void *run_team(void *data)
{
	struct worker *first = data;

	pthread_setname_np(pthread_self(), first->index ? "team-1" : "team-0");
	start_and_join(run_worker, first, 1);
	return NULL;
}

int main(int argc, char **argv)
{
	size = argc > 1 ? atoi(argv[1]) : 20;
	for (int i = 0; i < TEAMS * WORKERS; i++)
		workers[i].index = i;
	start_and_join(run_team, workers, WORKERS);
	for (int i = 0; i < TEAMS * WORKERS; i++)
		printf("%g\n", workers[i].result);
	return 0;
}
