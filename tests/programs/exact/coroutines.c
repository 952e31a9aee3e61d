/* SPDX-License-Identifier: MIT */
/* Coroutines on adjacent stacks and inside a frame, reused, and resumed on other threads. */
#include "truth.h"

#include <pthread.h>
#include <ucontext.h>

#define STACK_SIZE (32 << 10)
#define COUNT 4
#define STEPS 6

struct coroutine {
	ucontext_t context, resumer;
};

static struct coroutine coroutines[COUNT];
static char stacks[COUNT][STACK_SIZE];

/* Both sides switch in the same function, so a frame's name cannot tell the stacks apart. */
NOINLINE static void transfer(const struct at *from, ucontext_t *save, ucontext_t *load)
{
	ENTER(from);
	swapcontext(save, load);
	leaf(&here);
	LEAVE();
}

NOINLINE static void step(const struct at *from, struct coroutine *self, int depth)
{
	ENTER(from);
	if (depth > 0)
		step(&here, self, depth - 1);
	else
		transfer(&here, &self->context, &self->resumer);
	LEAVE();
}

static void body(int index)
{
	ENTER(NULL);
	for (int i = 0; i < STEPS - 1; i++)
		step(&here, &coroutines[index], (index + i) % 3);
	LEAVE();
}

UNTRACED static void create(int index, char *stack)
{
	struct coroutine *coroutine = &coroutines[index];

	getcontext(&coroutine->context);
	coroutine->context.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_SIZE };
	coroutine->context.uc_link = &coroutine->resumer;
	makecontext(&coroutine->context, (void (*)(void)) body, 1, index);
}

static void resume_all(const struct at *from)
{
	ENTER(from);
	for (int i = 0; i < COUNT; i++)
		transfer(&here, &coroutines[i].resumer, &coroutines[i].context);
	LEAVE();
}

static void *other_thread(void *creator)
{
	BORN(*(pid_t *) creator);
	ENTER(NULL);
	resume_all(&here);
	LEAVE();
	return NULL;
}

int main(void)
{
	ENTER(NULL);
	char carved[STACK_SIZE];
	pid_t tid = gettid();
	pthread_t thread;

	for (int round = 0; round < 3; round++) {
		for (int i = 0; i < COUNT; i++)
			create(i, i == 0 ? carved : stacks[i]);
		for (int i = 0; i < STEPS; i++) {
			if (round == 0 || i % 2 == 0) {
				resume_all(&here);
				continue;
			}
			REQUIRE(pthread_create(&thread, NULL, other_thread, &tid) == 0);
			pthread_join(thread, NULL);
		}
	}
	puts("all finished");
	LEAVE();
	return 0;
}
