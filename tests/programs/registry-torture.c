/* SPDX-License-Identifier: MIT */
/*
 * For ThreadSanitizer, linked with the library's registry.c and sync.c: threads come and go in
 * chains and are reaped, while others walk the list and read every record. Records come from
 * malloc here, so that the sanitizer also sees a use after free.
 */
#include "lib/preload/state/registry.h"

#include <stdio.h>
#include <stdlib.h>

struct thread {
	struct registry_entry entry;
	struct lock lock;
	uint32_t links_left;
	uint64_t visits;
	bool has_left, gone;
};

#define THREAD_OF(pointer) CONTAINER_OF(pointer, struct thread, entry)

#define CHAINS 3
#define CHAIN_LENGTH 2500 /* longer than the registry keeps ancestors for */
#define WALKERS 2

static uint64_t created, destroyed, visited;
static uint32_t chains_running = CHAINS;

#define CHECK(condition) ((condition) ? (void) 0 : (fputs(#condition "\n", stderr), abort()))

static void destroy(struct registry_entry *entry)
{
	CHECK(THREAD_OF(entry)->gone);
	FETCH_ADD(destroyed, 1);
	free(THREAD_OF(entry));
}

static bool finish(struct registry_entry *entry)
{
	struct thread *thread = THREAD_OF(entry);

	if (!LOAD_ACQUIRE(thread->has_left))
		return false;
	lock_acquire(&thread->lock);
	CHECK(!thread->gone);
	thread->gone = true;
	lock_release(&thread->lock);
	return true;
}

static void *run_link(void *data);

static void start_link(struct thread *creator, uint32_t links_left)
{
	struct thread *thread = calloc(1, sizeof(*thread));
	pthread_t handle;

	CHECK(thread);
	thread->entry = (struct registry_entry) REGISTRY_ENTRY_INIT;
	thread->links_left = links_left;
	if (creator)
		registry_set_creator(&thread->entry, &creator->entry);
	FETCH_ADD(created, 1);
	CHECK(pthread_create(&handle, NULL, run_link, thread) == 0);
	pthread_detach(handle);
}

static void *run_link(void *data)
{
	struct thread *thread = data;
	uint32_t links_left = thread->links_left;

	registry_reap(finish, destroy);
	lock_acquire(&registry_lock);
	registry_add(&thread->entry);
	CHECK(registry_find(pthread_self()) == &thread->entry);
	lock_release(&registry_lock);
	if (links_left > 1)
		start_link(thread, links_left - 1);
	lock_acquire(&registry_lock);
	registry_note_ending(&thread->entry);
	STORE_RELEASE(thread->has_left, true);
	lock_release(&registry_lock);
	FETCH_ADD(chains_running, -(links_left == 1));
	return NULL;
}

static void visit(struct registry_entry *entry, void *count)
{
	struct thread *thread = THREAD_OF(entry);

	lock_acquire(&thread->lock);
	thread->visits++;
	lock_release(&thread->lock);
	++*(uint64_t *) count;
}

static uint64_t count_threads(void)
{
	uint64_t count = 0;

	registry_walk(visit, &count);
	return count;
}

static void *run_walker(void *unused)
{
	for (; LOAD_ACQUIRE(chains_running); sleep_ns(2000000))
		FETCH_ADD(visited, count_threads());
	return unused;
}

int main(void)
{
	pthread_t walkers[WALKERS];

	for (int i = 0; i < WALKERS; i++)
		CHECK(pthread_create(&walkers[i], NULL, run_walker, NULL) == 0);
	for (int i = 0; i < CHAINS; i++)
		start_link(NULL, CHAIN_LENGTH);
	for (int i = 0; i < WALKERS; i++)
		pthread_join(walkers[i], NULL);
	/* The last links may still be on their way out. */
	for (int i = 0; i < 1000 && count_threads() > 0; i++) {
		registry_reap(finish, destroy);
		sleep_ns(10000000);
	}
	printf("created %ju, listed %ju, most freed: %d, walked: %d\n", (uintmax_t) LOAD(created),
	       (uintmax_t) count_threads(), LOAD(destroyed) > LOAD(created) / 2, LOAD(visited) > 0);
	return 0;
}
