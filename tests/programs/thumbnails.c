/* SPDX-License-Identifier: MIT */
/*
 * The shape of a small image service, for the page of `threadline view`. main starts a loader and
 * a writer, and the loader starts the workers, which contend for one cache. Work is only spinning.
 * With the argument "crash", a worker aborts inside decode_block().
 */
#include "waits-common.h"

#include <stdatomic.h>
#include <stdbool.h>

enum {
	WORKERS = 3,
	IMAGES = 9,
	BLOCKS = 4
};

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t loaded, finished;
static atomic_int next_image;
static atomic_bool joining;
static bool crash;

UNTRACED static long cpu_time_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

UNTRACED static void spin(long us)
{
	for (long end = cpu_time_us() + us; cpu_time_us() < end;)
		;
}

static void decode_block(int image)
{
	if (crash && image == IMAGES / 2)
		abort();
	spin(250 + 90 * (image % 3));
}

static void decode(int image)
{
	spin(150);
	for (int i = 0; i < BLOCKS; i++)
		decode_block(image);
}

static void resize(int image)
{
	spin(900 + 300 * (image % 4));
}

static void render(int image)
{
	decode(image);
	resize(image);
}

static void evict(void)
{
	usleep(4000);
}

static void cache_store(int image)
{
	pthread_mutex_lock(&cache_lock);
	spin(300);
	if (image % 3 == 1)
		evict();
	pthread_mutex_unlock(&cache_lock);
}

static void *worker(void *name)
{
	pthread_setname_np(pthread_self(), name);
	for (int i = 0; i < IMAGES / WORKERS; i++) {
		sem_wait(&loaded);

		int image = next_image++;

		render(image);
		cache_store(image);
		sem_post(&finished);
	}
	return NULL;
}

static void read_image(void)
{
	spin(200);
	usleep(1700);
}

static void *loader(void *name)
{
	static char *names[WORKERS] = { "worker-1", "worker-2", "worker-3" };
	pthread_t workers[WORKERS];

	pthread_setname_np(pthread_self(), name);
	for (int i = 0; i < IMAGES; i++) {
		read_image();
		if (i < WORKERS)
			pthread_create(&workers[i], NULL, worker, names[i]);
		sem_post(&loaded);
	}
	for (int i = 0; i < WORKERS; i++)
		pthread_join(workers[i], NULL);
	/* On a busy machine, main may not have got to its join yet. */
	while (!joining || !sleeps_on_futex(getpid()))
		usleep(200);
	return NULL;
}

static void write_png(void)
{
	spin(300);
	usleep(800);
}

static void *writer(void *name)
{
	pthread_setname_np(pthread_self(), name);
	for (int i = 0; i < IMAGES; i++) {
		sem_wait(&finished);
		write_png();
	}
	return NULL;
}

static void load_config(void)
{
	spin(1500);
}

int main(int argc, char **argv)
{
	pthread_t threads[2];

	crash = argc > 1 && strcmp(argv[1], "crash") == 0;
	sem_init(&loaded, 0, 0);
	sem_init(&finished, 0, 0);
	load_config();
	pthread_create(&threads[0], NULL, loader, "loader");
	spin(600);
	pthread_create(&threads[1], NULL, writer, "writer");
	joining = true;
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	printf("%d images, %d blocks\n", IMAGES, IMAGES * BLOCKS);
	return 0;
}
