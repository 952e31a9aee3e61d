/* SPDX-License-Identifier: MIT */
/*
 * Lets a program state its own calls, stacks and threads, for check-truth.py. Each function gets
 * its caller's place as an argument, so the stated stack is right whatever jumps there were. The
 * lines go to ./truth.log through a shared mapping, which needs no descriptor and survives a kill.
 */
#pragma once

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define UNTRACED __attribute__((no_instrument_function, unused))
#ifdef PATCHED
/* Only a function that is really called is seen. */
#define INLINED NOINLINE
#else
#define INLINED inline __attribute__((always_inline))
#endif
#define TRUTH_SIZE (256 << 20)

struct at {
	const char *function;
	const struct at *caller;
};

/* The caller of a signal handler, which may interrupt any function. */
static const struct at anywhere __attribute__((unused)) = { "*", NULL };

#define ENTER(from)                                \
	const struct at here = { __func__, from }; \
	truth_note('C', &here, 0)
/* Just before the function returns. A call without it must end as unwound or open. */
#define LEAVE() truth_note('R', &here, 0)
/* In a new thread or process; CREATOR is 0 if the tracer cannot know it. */
#define BORN(creator) truth_note('T', NULL, creator)
#define REQUIRE(condition) ((condition) ? (void) 0 : truth_fail(#condition))
/* Gives a function a frame of this size. */
#define FRAME(size)                \
	volatile char frame[size]; \
	frame[0] = 1;              \
	frame[(size) -1] = frame[0]

UNTRACED static void truth_fail(const char *condition)
{
	perror(condition);
	_exit(99);
}

UNTRACED static char *truth_map(void)
{
	static char *log;

	if (!log) {
		int fd = open("truth.log", O_RDWR | O_CREAT | O_CLOEXEC, 0666);

		REQUIRE(fd >= 0 && ftruncate(fd, TRUTH_SIZE) == 0);
		log = (char *) mmap(NULL, TRUTH_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
		close(fd);
	}
	return log;
}

UNTRACED static char *truth_number(char *end, long number)
{
	*--end = ' ';
	do
		*--end = (char) ('0' + number % 10);
	while (number /= 10);
	return end;
}

/* Safe in a signal handler. The line is built from its end. */
UNTRACED NOINLINE static void truth_note(char kind, const struct at *at, long number)
{
	char line[1024], *end = line + sizeof(line), *start = end, *log = truth_map();

	*--start = '\n';
	for (; at; at = at->caller) {
		*--start = ' ';
		for (size_t i = strlen(at->function); i > 0; i--)
			*--start = at->function[i - 1];
	}
	if (kind == 'T')
		start = truth_number(start, number);
	start = truth_number(start, gettid());
	*--start = ' ';
	*--start = kind;
	*--start = '\n';

	uint64_t offset = __atomic_fetch_add((uint64_t *) log, end - start, __ATOMIC_RELAXED);

	REQUIRE(offset + sizeof(line) + sizeof(offset) < TRUTH_SIZE);
	for (char *to = log + sizeof(offset) + offset; start < end;)
		*to++ = *start++;
}

NOINLINE __attribute__((unused)) static void leaf(const struct at *from)
{
	ENTER(from);
	LEAVE();
}

/* Runs below any small frames that were left behind. */
NOINLINE __attribute__((unused)) static void big_leaf(const struct at *from)
{
	ENTER(from);
	FRAME(6000);
	LEAVE();
}
