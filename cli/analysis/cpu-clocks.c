/* SPDX-License-Identifier: MIT */
/* Starts and stops the clocks of each stack as its thread is scheduled. */
#include "cli/analysis/cpu-clocks.h"

void cpu_clocks_init(struct cpu_clocks *clocks)
{
	clocks->stacks = g_array_new(FALSE, FALSE, sizeof(struct cpu_clock));
	clocks->threads = g_array_new(FALSE, FALSE, sizeof(struct cpu_clock));
}

void cpu_clocks_deinit(struct cpu_clocks *clocks)
{
	g_array_unref(clocks->stacks);
	g_array_unref(clocks->threads);
}

static struct cpu_clock *clock_at(GArray *all, uint32_t id)
{
	while (all->len <= id)
		g_array_append_vals(all, &(struct cpu_clock){ .state = CPU_UNKNOWN }, 1);
	return &g_array_index(all, struct cpu_clock, id);
}

static void set_state(struct cpu_clock *clock, enum cpu_state state, int64_t time_ns)
{
	*clock = (struct cpu_clock){ .scheduled = true,
				     .state = state,
				     .since_ns = MAX(time_ns, clock->since_ns),
				     .before = cpu_clock_read(clock, time_ns) };
}

void cpu_clocks_point(struct cpu_clocks *clocks, const struct thread *thread,
		      const struct point *point)
{
	if (point->kind != POINT_SCHED)
		return;
	set_state(clock_at(clocks->threads, thread->id), point->sched.state, point->time_ns);
	set_state(clock_at(clocks->stacks, thread->stack->id), point->sched.state, point->time_ns);
}

void cpu_clocks_switch(struct cpu_clocks *clocks, const struct thread *thread,
		       const struct call_stack *from, int64_t time_ns)
{
	const struct cpu_clock *own = clock_at(clocks->threads, thread->id);

	if (!own->scheduled)
		return;
	set_state(clock_at(clocks->stacks, from->id), CPU_BLOCKED, time_ns);
	set_state(clock_at(clocks->stacks, thread->stack->id), own->state, time_ns);
}
