/* SPDX-License-Identifier: MIT */
/* Which thread each core was last seen to run. */
#include "cli/read/import/cores.h"

struct cores *cores_create(struct model *model, size_t thread_count)
{
	struct cores *cores = g_new0(struct cores, 1);
	size_t id_count = model->threads->len + thread_count + 1;

	cores->model = model;
	cores->cpu_of = g_new(int16_t, id_count);
	for (size_t i = 0; i < id_count; i++)
		cores->cpu_of[i] = CPU_NONE;
	return cores;
}

void cores_destroy(struct cores *cores)
{
	if (cores)
		g_free(cores->cpu_of);
	g_free(cores);
}

static void announce(struct cores *cores, struct thread *thread, enum cpu_state state, int cpu,
		     int64_t time_ns)
{
	struct point point = { .kind = POINT_SCHED, .time_ns = time_ns, .sched = { state, cpu } };

	cores->running[cpu] = state == CPU_RUNNING ? thread : NULL;
	cores->cpu_of[thread->id] = state == CPU_RUNNING ? cpu : CPU_NONE;
	model_point(cores->model, thread, &point);
}

void cores_leave(struct cores *cores, struct thread *thread, int64_t time_ns)
{
	if (cores->cpu_of[thread->id] != CPU_NONE)
		announce(cores, thread, CPU_UNKNOWN, cores->cpu_of[thread->id], time_ns);
}

void cores_observe(struct cores *cores, struct thread *thread, int cpu, int64_t time_ns)
{
	if (cpu == CPU_NONE || cores->running[cpu] == thread)
		return;
	cores_leave(cores, thread, time_ns);
	if (cores->running[cpu])
		cores_leave(cores, cores->running[cpu], time_ns);
	announce(cores, thread, CPU_RUNNING, cpu, time_ns);
}

void cores_resume(struct cores *cores, struct thread *thread, int cpu, int64_t time_ns)
{
	if (cpu == CPU_NONE || cores->running[cpu] == thread)
		return;
	if (cores->running[cpu])
		cores_leave(cores, thread, time_ns);
	else
		cores_observe(cores, thread, cpu, time_ns);
}
