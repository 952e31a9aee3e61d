/* SPDX-License-Identifier: MIT */
/*
 * Functions that become hot while a call of theirs is open, and whose muted calls are then left by
 * a jump or an exception. main() calls after() once each of them is over.
 */
#include <csetjmp>
#include <pthread.h>

#define MANY 100000

static jmp_buf landing;
static volatile int innermost = 0;

extern "C" {

__attribute__((noinline)) void after()
{
	__asm__ volatile("");
}

/* The call at the level TARGET is where the innermost one jumps to. Level -1 does nothing. */
__attribute__((noinline)) void jumping(int level, int target)
{
	if (level == innermost)
		longjmp(landing, 1);
	for (volatile int i = 0; level == 4 && i < MANY; i = i + 1)
		jumping(-1, 0);
	if (level < 0)
		return;
	if (level != target)
		jumping(level - 1, target);
	else if (!setjmp(landing))
		jumping(level - 1, target);
}

void throwing(int level, int target)
{
	if (level == innermost)
		throw level;
	for (int i = 0; level == 4 && i < MANY; i++)
		throwing(-1, 0);
	if (level < 0)
		return;
	try {
		throwing(level - 1, target);
	} catch (int) {
		if (level != target)
			throw;
	}
}

static void *heat(void *);

__attribute__((always_inline)) static inline void inlined(bool first)
{
	pthread_t thread;

	if (!first || pthread_create(&thread, nullptr, heat, nullptr) != 0)
		return;
	pthread_join(thread, nullptr);
	throw 0;
}

static void *heat(void *)
{
	for (int i = 0; i < MANY; i++)
		inlined(false);
	return nullptr;
}
}

/* usage: muted-midway TARGET, from 1 to 4 */
int main(int, char **argv)
{
	jumping(4, *argv[1] - '0');
	after();
	throwing(4, *argv[1] - '0');
	after();
	try {
		inlined(true);
	} catch (int) {
	}
	after();
	return 0;
}
