/* SPDX-License-Identifier: MIT */
/* Anchors between the cycle counter and CLOCK_MONOTONIC, which is LTTng's clock. */
#include "lib/preload/base/clock.h"

#include "lib/preload/base/procfs.h"
#include "lib/preload/base/real.h"

#include <time.h>

#define CLOCK_SOURCE_FILE "/sys/devices/system/clocksource/clocksource0/current_clocksource"

bool clock_has_counter;
static struct batch_anchor first;
static uint64_t offset_ns;

uint64_t clock_ns(void)
{
	struct timespec now;

	REAL(clock_gettime)(CLOCK_MONOTONIC, &now);
	return (uint64_t) now.tv_sec * 1000000000 + (uint64_t) now.tv_nsec + offset_ns;
}

void clock_init(bool allow_counter)
{
	char source[32];

	procfs_read(CLOCK_SOURCE_FILE, source, sizeof(source));
	clock_has_counter = allow_counter && strcmp(source, COUNTER_CLOCK_SOURCE "\n") == 0;
	first = clock_anchor();
}

void clock_agree(uint64_t since_ns, uint64_t true_ns)
{
	uint64_t now_ns = clock_ns();

	if (since_ns <= true_ns && true_ns <= now_ns)
		return;
	/* Early by the time that the answer took, as a time that has not come is not believed. */
	offset_ns += true_ns - now_ns;
	first = clock_anchor();
}

struct batch_anchor clock_anchor(void)
{
	if (clock_has_counter)
		return counter_anchor(clock_ns);

	uint64_t ns = clock_ns();

	return (struct batch_anchor){ ns, ns };
}

static uint64_t scale(uint64_t value, uint64_t times, uint64_t per)
{
	unsigned __int128 result = per ? (unsigned __int128) value * times / per : value;

	return result > INT64_MAX ? INT64_MAX : (uint64_t) result;
}

uint64_t clock_ticks_to_ns(uint64_t ticks, struct batch_anchor now)
{
	return scale(ticks, now.ns - first.ns, now.ticks - first.ticks);
}

uint64_t clock_ns_to_ticks(uint64_t ns, struct batch_anchor now)
{
	return scale(ns, now.ticks - first.ticks, now.ns - first.ns);
}

struct batch_anchor clock_anchor_at(uint64_t ticks, struct batch_anchor now)
{
	if (ticks >= now.ticks || ticks < first.ticks)
		return now;
	return (struct batch_anchor){ ticks, now.ns - clock_ticks_to_ns(now.ticks - ticks, now) };
}
