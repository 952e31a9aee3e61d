/* SPDX-License-Identifier: MIT */
/*
 * For each call stack, a clock for each scheduling state, which runs while the stack is in that
 * state. A call's share is the difference between two readings. A coroutine that is switched out
 * counts as blocked, and no clock runs while the state is unknown.
 *
 * A run of calls has no point inside it, so it lies wholly in the state that it began in.
 */
#pragma once

#include "cli/model/sink.h"

/* What the total and self times of a result are. */
enum measure {
	MEASURE_WALL,
	MEASURE_ON_CPU,
	MEASURE_SAMPLES, /* there are none, only samples of CPU time */
};

struct cpu_times {
	int64_t ns[CPU_UNKNOWN]; /* by enum cpu_state */
};

struct cpu_clock {
	bool scheduled; /* it has had a state */
	enum cpu_state state;
	int64_t since_ns;
	struct cpu_times before; /* its readings at `since_ns` */
};

struct cpu_clocks {
	GArray *stacks;  /* of struct cpu_clock, by id */
	GArray *threads; /* the same, of which only the state is used */
};

void cpu_clocks_init(struct cpu_clocks *clocks);
void cpu_clocks_deinit(struct cpu_clocks *clocks);

/* Give these what a sink's `point` and `stack_switched` are given. */
void cpu_clocks_point(struct cpu_clocks *clocks, const struct thread *thread,
		      const struct point *point);
void cpu_clocks_switch(struct cpu_clocks *clocks, const struct thread *thread,
		       const struct call_stack *from, int64_t time_ns);

/* Valid until the next of those. */
static inline const struct cpu_clock *cpu_clock_of(const struct cpu_clocks *clocks,
						   const struct call_stack *stack)
{
	static const struct cpu_clock never_scheduled = { .state = CPU_UNKNOWN };
	const struct cpu_clock *all = (const struct cpu_clock *) clocks->stacks->data;

	return stack->id < clocks->stacks->len ? &all[stack->id] : &never_scheduled;
}

static inline struct cpu_times cpu_clock_read(const struct cpu_clock *clock, int64_t time_ns)
{
	struct cpu_times times = clock->before;

	if (clock->state != CPU_UNKNOWN && time_ns > clock->since_ns)
		times.ns[clock->state] += time_ns - clock->since_ns;
	return times;
}

static inline int64_t cpu_clocks_running_ns(const struct cpu_clocks *clocks,
					    const struct call_stack *stack, int64_t time_ns)
{
	return cpu_clock_read(cpu_clock_of(clocks, stack), time_ns).ns[CPU_RUNNING];
}
