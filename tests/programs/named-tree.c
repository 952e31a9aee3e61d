/* SPDX-License-Identifier: MIT */
/*
 * A small named tree of threads. Each worker calls outer() 3 times, which calls inner() twice.
 *
 *   main -+- boss-a -+- work-a1 --- leaf-a1x
 *         |          +- work-a2
 *         +- boss-b --- work-b1
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <threads.h>
#include <unistd.h>

enum naming {
	BY_ITSELF,
	BY_PRCTL,
	BY_CREATOR
};

struct node {
	const char *name;
	enum naming naming;
	struct node *children[2];
	pid_t creator;
	pthread_t handle;
	pthread_barrier_t named;
};

static void *run_node(void *data);

static void inner(void)
{
	usleep(1000);
}

static void outer(void)
{
	inner();
	inner();
}

static int run_c11_node(void *data)
{
	run_node(data);
	return 0;
}

static void spawn(struct node *node)
{
	node->creator = gettid();
	pthread_barrier_init(&node->named, NULL, 2);
	if (node->naming == BY_PRCTL
		    ? thrd_create(&node->handle, run_c11_node, node) != thrd_success
		    : pthread_create(&node->handle, NULL, run_node, node) != 0)
		abort();
	if (node->naming == BY_CREATOR)
		pthread_setname_np(node->handle, node->name);
	pthread_barrier_wait(&node->named);
}

static void run_children(struct node *node)
{
	for (int i = 0; i < 2 && node->children[i]; i++)
		spawn(node->children[i]);
	for (int i = 0; i < 2 && node->children[i]; i++)
		pthread_join(node->children[i]->handle, NULL);
}

static void *run_node(void *data)
{
	struct node *node = data;

	if (node->naming == BY_ITSELF)
		pthread_setname_np(pthread_self(), node->name);
	if (node->naming == BY_PRCTL)
		prctl(PR_SET_NAME, node->name);
	pthread_barrier_wait(&node->named);
	printf("%s %d %d\n", node->name, gettid(), node->creator);
	for (int i = 0; i < 3; i++)
		outer();
	run_children(node);
	return NULL;
}

int main(void)
{
	struct node leaf = { .name = "leaf-a1x", .naming = BY_PRCTL };
	struct node work_a1 = { .name = "work-a1", .naming = BY_CREATOR, .children = { &leaf } };
	struct node work_a2 = { .name = "work-a2" }, work_b1 = { .name = "work-b1" };
	struct node boss_a = { .name = "boss-a", .children = { &work_a1, &work_a2 } };
	struct node boss_b = { .name = "boss-b", .naming = BY_CREATOR, .children = { &work_b1 } };

	run_children(&(struct node){ .children = { &boss_a, &boss_b } });
	return 0;
}
