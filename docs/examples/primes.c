/* SPDX-License-Identifier: MIT */
/*
 * A small program to record: main starts a planner, which starts three workers that count primes.
 * Nothing in it is specific to tracing.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define WORKERS 3
#define LIMIT 300000
#define RANGE 10000

static pthread_mutex_t tally_lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned int primes, twins;

static bool is_prime(unsigned int number)
{
	for (unsigned int divisor = 2; divisor * divisor <= number; divisor++)
		if (number % divisor == 0)
			return false;
	return number > 1;
}

static bool has_twin(unsigned int prime)
{
	return is_prime(prime + 2);
}

static void add_to_tally(unsigned int more_primes, unsigned int more_twins)
{
	pthread_mutex_lock(&tally_lock);
	primes += more_primes;
	twins += more_twins;
	pthread_mutex_unlock(&tally_lock);
}

static void search_range(unsigned int first)
{
	unsigned int found = 0, paired = 0;

	for (unsigned int number = first; number < first + RANGE; number++) {
		if (is_prime(number)) {
			found++;
			paired += has_twin(number);
		}
	}
	add_to_tally(found, paired);
}

static void *worker(void *argument)
{
	unsigned int index = *(unsigned int *) argument;
	char name[16];

	snprintf(name, sizeof(name), "worker-%u", index);
	pthread_setname_np(pthread_self(), name);
	for (unsigned int first = index * RANGE; first < LIMIT; first += WORKERS * RANGE)
		search_range(first);
	return NULL;
}

static pthread_t start(void *(*routine)(void *), void *argument)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, routine, argument) != 0) {
		fputs("primes: cannot create a thread\n", stderr);
		exit(EXIT_FAILURE);
	}
	return thread;
}

static void *planner(void *unused)
{
	pthread_t workers[WORKERS];
	unsigned int indexes[WORKERS];

	pthread_setname_np(pthread_self(), "planner");
	for (unsigned int i = 0; i < WORKERS; i++) {
		indexes[i] = i;
		workers[i] = start(worker, &indexes[i]);
	}
	for (unsigned int i = 0; i < WORKERS; i++)
		pthread_join(workers[i], NULL);
	return unused;
}

int main(void)
{
	pthread_join(start(planner, NULL), NULL);
	printf("%u primes below %u, and %u pairs of twins\n", primes, LIMIT, twins);
	return EXIT_SUCCESS;
}
