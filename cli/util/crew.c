/* SPDX-License-Identifier: MIT */
/* The threads last for one list only, so that the command may fork at any other time. */
#include "cli/util/crew.h"

#include <glib.h>
#include <sched.h>

/* Against some tens of microseconds to start a thread. */
#define MIN_JOBS_PER_WORKER 32

struct crew {
	void (*work)(void *data, int worker, int job);
	void *data;
	int jobs;
	int next_job, next_worker; /* taken atomically */
};

/* Before 2.78, GLib counts those that the process may not run on as well. */
static int usable_cores(void)
{
	cpu_set_t set;

	return sched_getaffinity(0, sizeof(set), &set) == 0 ? CPU_COUNT(&set)
							    : (int) g_get_num_processors();
}

int crew_size(int jobs)
{
	int worthwhile = MIN(jobs / MIN_JOBS_PER_WORKER, CREW_MAX);

	return worthwhile > 1 ? MIN(worthwhile, usable_cores()) : 1;
}

static void take_jobs(struct crew *crew, int worker)
{
	for (int job; (job = g_atomic_int_add(&crew->next_job, 1)) < crew->jobs;)
		crew->work(crew->data, worker, job);
}

static void *join_in(void *data)
{
	struct crew *crew = data;

	take_jobs(crew, g_atomic_int_add(&crew->next_worker, 1));
	return NULL;
}

void crew_run(int workers, int jobs, void (*work)(void *data, int worker, int job), void *data)
{
	struct crew crew = { work, data, jobs, .next_worker = 1 };
	GThread *threads[CREW_MAX] = { 0 };

	/* If a thread cannot be started, the others do its share. */
	for (int i = 1; i < workers; i++)
		threads[i] = g_thread_try_new("crew", join_in, &crew, NULL);
	take_jobs(&crew, 0);
	for (int i = 1; i < workers; i++)
		if (threads[i])
			g_thread_join(threads[i]);
}
