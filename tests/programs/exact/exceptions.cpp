/* SPDX-License-Identifier: MIT */
/* C++ exceptions, through frames with and without destructors, inlined or not; and std::thread. */
#include "truth.h"

#include <stdexcept>
#include <thread>

static volatile int always = 1;

struct Guard {
	const at *owner;

#ifndef PATCHED
	UNTRACED
#endif
	~Guard()
	{
		big_leaf(owner);
	}
};

static INLINED void inlined_thrower(const at *from)
{
	ENTER(from);
	if (always)
		throw std::runtime_error("thrown");
	LEAVE();
}

NOINLINE static void thrower(const at *from, int depth)
{
	ENTER(from);
	if (depth > 0)
		thrower(&here, depth - 1);
	else
		inlined_thrower(&here);
	LEAVE();
}

NOINLINE static void guarded(const at *from)
{
	ENTER(from);
	Guard guard{ &here };
	thrower(&here, 2);
	LEAVE();
}

static INLINED void inlined_guarded(const at *from)
{
	ENTER(from);
	Guard guard{ &here };
	inlined_thrower(&here);
	LEAVE();
}

static INLINED void inlined_catcher(const at *from)
{
	ENTER(from);
	try {
		inlined_thrower(&here);
	} catch (const std::runtime_error &) {
		leaf(&here);
	}
	LEAVE();
}

NOINLINE static void rethrower(const at *from)
{
	ENTER(from);
	try {
		guarded(&here);
	} catch (...) {
		leaf(&here);
		throw;
	}
	LEAVE();
}

NOINLINE static void catcher(const at *from, int kind)
{
	ENTER(from);
	try {
		if (kind == 0)
			thrower(&here, 4);
		else if (kind == 1)
			inlined_thrower(&here);
		else if (kind == 2)
			guarded(&here);
		else if (kind == 3)
			inlined_guarded(&here);
		else if (kind == 4)
			inlined_catcher(&here);
		else
			rethrower(&here);
	} catch (const std::runtime_error &) {
		big_leaf(&here);
	}
	leaf(&here);
	LEAVE();
}

NOINLINE static void catches_all(const at *from)
{
	ENTER(from);
	for (int i = 0; i < 3; i++) {
		try {
			inlined_guarded(&here);
		} catch (...) {
			leaf(&here);
		}
		inlined_catcher(&here);
	}
	LEAVE();
}

static void throw_every_way(const at *from, pid_t creator)
{
	if (creator)
		BORN(creator);
	ENTER(from);
	for (int round = 0; round < 18; round++)
		catcher(&here, round % 6);
	catches_all(&here);
	LEAVE();
}

int main()
{
	ENTER(nullptr);
	throw_every_way(&here, 0);
	std::thread(throw_every_way, nullptr, gettid()).join();
	puts("caught them all");
	LEAVE();
	return 0;
}
