/* SPDX-License-Identifier: MIT */
/*
 * Locks whose holders are known. Each holder measures for how long it kept its lock once all the
 * waiters slept, and prints "NAME NANOSECONDS": no wait can have been held up by it for less.
 *
 *   table    "slow" holds it in rebuild() while four "quick" threads queue, and then pass it on.
 *   index    "first" and "second" hold it for reading while "writer" waits.
 *   stuck    main() holds it while "hasty" times out.
 *   buckets  main() holds each of 30 on the heap in rehash(), while "finder" waits in find().
 *   crowded  "slow" holds it, and then 80 threads do, in 20 different stacks.
 *
 * All the while, eight "idle" threads wait on a condition.
 */
#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define UNTRACED __attribute__((no_instrument_function))
#define TRACED __attribute__((noinline))
#define BUCKETS 30
#define CROWD 80

static pthread_mutex_t table = PTHREAD_MUTEX_INITIALIZER, stuck = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t crowded = PTHREAD_MUTEX_INITIALIZER, pool = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t index_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t work = PTHREAD_COND_INITIALIZER;
static _Atomic int holding, finished;

UNTRACED static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* The threads that the kernel has asleep on a futex inside this object. */
UNTRACED static int sleepers(const void *object, size_t size)
{
	DIR *tasks = opendir("/proc/self/task");
	int count = 0;

	for (struct dirent *task; (task = readdir(tasks));) {
		char path[300], line[256];

		snprintf(path, sizeof(path), "/proc/self/task/%s/syscall", task->d_name);

		FILE *file = fopen(path, "r");
		const char *argument =
			file && fgets(line, sizeof(line), file) ? strchr(line, ' ') : NULL;

		count += argument && strtoul(argument, NULL, 16) - (unsigned long) object < size;
		if (file)
			fclose(file);
	}
	closedir(tasks);
	return count;
}

UNTRACED static void keep(const char *name, const void *lock, int waiters, int milliseconds)
{
	holding++;
	while (sleepers(lock, sizeof(pthread_mutex_t)) < waiters)
		usleep(200);

	long start = now();

	usleep((useconds_t) milliseconds * 1000);
	printf("%s %ld\n", name, now() - start);
}

UNTRACED static pthread_t start(void *(*routine)(void *), void *argument, const char *name)
{
	pthread_t thread;

	pthread_create(&thread, NULL, routine, argument);
	pthread_setname_np(thread, name);
	return thread;
}

UNTRACED static void await_holders(int count)
{
	while (holding < count)
		usleep(200);
	holding = 0;
}

UNTRACED static void join(pthread_t *threads, int count)
{
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

/* After the unlock, so that the function is still on the machine's stack then. */
#define NO_TAIL_CALL() __asm__ volatile("")

TRACED static void *rebuild(void *lock)
{
	pthread_mutex_lock(lock);
	keep(lock == &table ? "rebuild" : "crowd", lock, lock == &table ? 4 : CROWD, 50);
	pthread_mutex_unlock(lock);
	return NULL;
}

TRACED static void *lookup(void *unused)
{
	pthread_mutex_lock(&table);
	pthread_mutex_unlock(&table);
	return unused;
}

TRACED static void *scan(void *name)
{
	pthread_rwlock_rdlock(&index_lock);
	keep(name, &index_lock, 1, strcmp(name, "first") == 0 ? 10 : 30);
	pthread_rwlock_unlock(&index_lock);
	return NULL;
}

TRACED static void *update(void *unused)
{
	pthread_rwlock_wrlock(&index_lock);
	pthread_rwlock_unlock(&index_lock);
	return unused;
}

TRACED static void *give_up(void *unused)
{
	struct timespec deadline;

	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec++;
	deadline.tv_nsec = deadline.tv_nsec < 500000000 ? 0 : deadline.tv_nsec - 500000000;
	pthread_mutex_timedlock(&stuck, &deadline);
	return unused;
}

TRACED static void bucket_lock(pthread_mutex_t *bucket)
{
	pthread_mutex_lock(bucket);
	NO_TAIL_CALL();
}

TRACED static void bucket_unlock(pthread_mutex_t *bucket)
{
	pthread_mutex_unlock(bucket);
	NO_TAIL_CALL();
}

TRACED static void *find(void *bucket)
{
	bucket_lock(bucket);
	bucket_unlock(bucket);
	return NULL;
}

TRACED static void rehash(pthread_mutex_t *bucket)
{
	bucket_lock(bucket);

	pthread_t finder = start(find, bucket, "finder");

	keep("rehash", bucket, 1, 1);
	bucket_unlock(bucket);
	join(&finder, 1);
}

TRACED static void *jostle(void *depth)
{
	if (depth) {
		jostle((char *) depth - 1);
		NO_TAIL_CALL();
		return NULL;
	}
	pthread_mutex_lock(&crowded);
	pthread_mutex_unlock(&crowded);
	return NULL;
}

TRACED static void *idle(void *unused)
{
	pthread_mutex_lock(&pool);
	while (!finished)
		pthread_cond_wait(&work, &pool);
	pthread_mutex_unlock(&pool);
	return unused;
}

int main(void)
{
	pthread_mutex_t *buckets = calloc(BUCKETS, sizeof(*buckets));
	pthread_t idlers[8], threads[1 + CROWD];

	for (int i = 0; i < 8; i++)
		idlers[i] = start(idle, NULL, "idle");

	threads[0] = start(rebuild, &table, "slow");
	await_holders(1);
	for (int i = 1; i <= 4; i++)
		threads[i] = start(lookup, NULL, "quick");
	join(threads, 5);

	threads[0] = start(scan, "first", "first");
	threads[1] = start(scan, "second", "second");
	await_holders(2);
	threads[2] = start(update, NULL, "writer");
	join(threads, 3);

	pthread_mutex_lock(&stuck);
	threads[0] = start(give_up, NULL, "hasty");
	join(threads, 1);
	pthread_mutex_unlock(&stuck);

	threads[0] = start(rebuild, &crowded, "slow");
	await_holders(1);
	/* Half of them share one stack. */
	for (long i = 1; i <= CROWD; i++)
		threads[i] = start(jostle, (void *) (i % 2 ? 0 : i / 2 % 20), "jostler");
	join(threads, 1 + CROWD);

	for (int i = 0; i < BUCKETS; i++)
		rehash(&buckets[i]);

	pthread_mutex_lock(&pool);
	finished = 1;
	pthread_cond_broadcast(&work);
	pthread_mutex_unlock(&pool);
	join(idlers, 8);
	free(buckets);
	return 0;
}
