/* SPDX-License-Identifier: MIT */
/*
 * An exception leaves a rare, inlined function: once for a hot function that catches it, and once
 * through a hot destructor. Each catcher then calls after().
 */
#define MANY 100000

static volatile int always = 1;

struct guard {
	__attribute__((noinline)) ~guard()
	{
		__asm__ volatile("");
	}
};

extern "C" {

__attribute__((noinline)) void after()
{
	__asm__ volatile("");
}

__attribute__((noinline)) void thrower()
{
	if (always)
		throw 0;
}

__attribute__((always_inline)) inline void plain()
{
	thrower();
}

__attribute__((always_inline)) inline void guarded()
{
	guard held;

	thrower();
}

__attribute__((noinline)) void hot_catcher(bool fails)
{
	try {
		if (fails)
			plain();
	} catch (int) {
		after();
	}
}

__attribute__((noinline)) void rare_catcher()
{
	try {
		guarded();
	} catch (int) {
		after();
	}
}
}

int main()
{
	for (int i = 0; i <= MANY; i++) {
		guard held;

		hot_catcher(i == MANY);
	}
	rare_catcher();
	return 0;
}
