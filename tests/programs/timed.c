/* SPDX-License-Identifier: MIT */
/*
 * Long and short calls that state their own durations. Each is a line of JSON with the time that it
 * took as seen from inside and from its caller. The tracer's figure lies between the two, however
 * the program is scheduled.
 */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define UNTRACED __attribute__((no_instrument_function))

/* The function returns how long its body took. */
#define CALL(depth, function)                                      \
	do {                                                       \
		long long before = now_ns(), least = function();   \
                                                                   \
		state(depth, #function, least, now_ns() - before); \
	} while (0)

UNTRACED static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

UNTRACED static void state(int depth, const char *function, long long least, long long most)
{
	printf("{\"depth\":%d,\"function\":\"%s\",\"least_ns\":%lld,\"most_ns\":%lld}\n", depth,
	       function, least, most);
}

UNTRACED static long long sleep_ms(int ms)
{
	long long start = now_ns();

	usleep(ms * 1000);
	return now_ns() - start;
}

static long long blink(void)
{
	return 0;
}

static long long nap(void)
{
	return sleep_ms(90);
}

static long long rest(void)
{
	return sleep_ms(120);
}

/* Enough to fill several batches. */
static long long hurry(void)
{
	long long start = now_ns();

	for (int i = 0; i < 3000; i++)
		CALL(2, blink);
	return now_ns() - start;
}

/* Long, with only short calls in it. */
static long long doze(void)
{
	long long start = now_ns();

	CALL(2, nap);
	CALL(2, nap);
	return now_ns() - start;
}

static long long day(void)
{
	long long start = now_ns();

	CALL(1, hurry);
	CALL(1, rest);
	CALL(1, doze);
	CALL(1, hurry);
	return now_ns() - start;
}

UNTRACED int main(void)
{
	CALL(0, day);
	return 0;
}
