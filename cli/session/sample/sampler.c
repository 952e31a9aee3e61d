/* SPDX-License-Identifier: MIT */
/* Sets up the kernel's sampling, and keeps its rings drained. */
#include "cli/session/sample/sampler.h"

#include "cli/os/deadline.h"
#include "cli/os/files.h"
#include "cli/os/process.h"
#include "cli/session/sample/tasks.h"
#include "cli/util/nanoseconds.h"
#include "cli/util/text.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define RATE_SETTING "/proc/sys/kernel/perf_event_max_sample_rate"
/* The rings are locked in memory, so large machines get smaller ones. */
#define LARGEST_RING (8u << 20)
#define SMALLEST_DEFAULT_RING (1u << 20)
#define ALL_RINGS (128u << 20)
/* Every sample takes the room of a whole copy of the stack. A ring should last 1/8 of a second. */
#define RINGS_PER_SECOND 8
#define SMALLEST_STACK_COPY (16u << 10)
#define LARGEST_STACK_COPY (63u << 10)
/* A short process's files should be opened while they are still there. */
#define DRAIN_INTERVAL_MS 20
/* Less CPU time without samples is no news. */
#define NOTABLE_GAP_NS (NS_PER_S / 10)

struct sampler {
	struct log_settings settings;
	struct log *log;
	pthread_t thread;
	bool has_thread;
	int stop; /* an eventfd */

	/* Under `lock`, while there is a thread. */
	struct perf *perf;
	struct tasks *tasks;
	GQueue fresh;
};

/* Also held during a fork, lest the child find one of GLib's locks taken by a thread it lacks. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
	pthread_mutex_unlock(&lock);
}

static void guard_forks(void)
{
	pthread_atfork(take_lock, release_lock, release_lock);
}

static struct perf_event_attr attributes_for(unsigned int rate, size_t ring_size, bool with_kernel)
{
	size_t copy = ring_size * RINGS_PER_SECOND / rate / sizeof(uint64_t) * sizeof(uint64_t);

	return (struct perf_event_attr){
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = NS_PER_S / rate,
		.sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
		.sample_regs_user = PERF_REGISTER_MASK,
		.sample_stack_user = CLAMP(copy, SMALLEST_STACK_COPY, LARGEST_STACK_COPY),
		.exclude_kernel = !with_kernel,
		.mmap = true,
		.mmap2 = true,
		.comm_exec = true,
	};
}

bool sampler_check(unsigned int rate, GError **error)
{
	const struct perf_event_attr attributes = attributes_for(rate, 0, false);
	g_autofree char *limit = read_first_line(RATE_SETTING);

	if (!perf_allows(&attributes, error))
		return false;
	return !limit || g_ascii_strtoull(limit, NULL, 10) >= rate ||
	       fail(error,
		    "kernel.perf_event_max_sample_rate is %s; raise it, or give a lower --sample-rate",
		    limit);
}

bool sampler_sees_kernel(void)
{
	const struct perf_event_attr attributes = attributes_for(1, 0, true);

	return perf_allows(&attributes, NULL);
}

static size_t choose_ring_size(void)
{
	size_t size = LARGEST_RING;

	while (size > SMALLEST_DEFAULT_RING && size * sysconf(_SC_NPROCESSORS_CONF) > ALL_RINGS)
		size /= 2;
	return MIN(size, perf_ring_budget());
}

static void *drain_until_stopped(void *data)
{
	struct sampler *sampler = data;
	struct pollfd sources[] = { { .fd = sampler->stop, .events = POLLIN },
				    { .fd = perf_descriptor(sampler->perf), .events = POLLIN } };

	while (!sources[0].revents) {
		poll(sources, G_N_ELEMENTS(sources), DRAIN_INTERVAL_MS);
		take_lock();
		perf_drain(sampler->perf, tasks_take, sampler->tasks);
		release_lock();
	}
	return NULL;
}

static bool start_thread(struct sampler *sampler, GError **error)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, guard_forks);
	sampler->stop = eventfd(0, EFD_CLOEXEC);
	if (sampler->stop >= 0) {
		errno = pthread_create(&sampler->thread, NULL, drain_until_stopped, sampler);
		sampler->has_thread = errno == 0;
	}
	return sampler->has_thread || fail_errno(error, "cannot start a thread");
}

/* A server is known by its first process, and its children do the work. */
static bool attach(struct sampler *sampler, pid_t first, GError **error)
{
	g_autoptr(GArray) family = process_family(first);
	uint64_t start_ns = monotonic_ns();

	for (guint i = 0; i < family->len; i++) {
		pid_t pid = g_array_index(family, pid_t, i);
		g_autoptr(GArray) tids = process_threads(pid);
		g_autoptr(GError) cause = NULL;

		if (pid == getpid())
			continue;
		if (!perf_watch(sampler->perf, pid, pid == first ? error : &cause) && pid == first)
			return false;
		if (cause)
			warning("process %d is not sampled: %s", pid, cause->message);
		for (guint j = 0; !cause && j < tids->len; j++)
			tasks_adopt(sampler->tasks, pid, g_array_index(tids, pid_t, j), start_ns);
		/* The rings fill meanwhile. */
		perf_drain(sampler->perf, tasks_take, sampler->tasks);
	}
	return true;
}

struct sampler *sampler_create(const struct sampling *sampling, GError **error)
{
	struct sampler *sampler = g_new0(struct sampler, 1);
	size_t ring_size = choose_ring_size();
	struct perf_event_attr attributes =
		attributes_for(sampling->rate, ring_size, sampler_sees_kernel());

	attributes.disabled = attributes.enable_on_exec = sampling->from_exec;
	sampler->stop = -1;
	sampler->settings = (struct log_settings){ attributes.sample_period,
						   !attributes.exclude_kernel, sampling->keep };
	sampler->log = log_create(&sampler->settings);
	sampler->perf = perf_create(&attributes, ring_size);
	sampler->tasks = tasks_create(&sampler->fresh);
	if (!(sampling->from_exec ? perf_watch(sampler->perf, sampling->pid, error)
				  : attach(sampler, sampling->pid, error)) ||
	    !start_thread(sampler, error))
		g_clear_pointer(&sampler, sampler_destroy);
	return sampler;
}

void sampler_collect(struct sampler *sampler)
{
	take_lock();

	GQueue fresh = sampler->fresh;

	g_queue_init(&sampler->fresh);
	release_lock();
	log_take(sampler->log, &fresh);
}

/* The kernel's count always has the time in the kernel, so it tells nothing if samples lack that.
 */
static void tell_of_short_threads(const struct sampler *sampler)
{
	uint64_t used_ns = sampler->settings.has_kernel ? perf_count(sampler->perf) : 0;
	uint64_t sampled_ns = tasks_periods(sampler->tasks) * sampler->settings.period_ns;

	if (used_ns > sampled_ns + MAX(sampled_ns, NOTABLE_GAP_NS))
		notice("the samples stand for only %s of %s of CPU time, since a thread has its first after %s on one CPU; a higher --sample-rate sees shorter threads",
		       format_duration(sampled_ns).text, format_duration(used_ns).text,
		       format_duration(sampler->settings.period_ns).text);
}

void sampler_stop(struct sampler *sampler)
{
	if (sampler->has_thread) {
		eventfd_write(sampler->stop, 1);
		pthread_join(sampler->thread, NULL);
		tell_of_short_threads(sampler);
	}
	sampler->has_thread = false;
	g_clear_pointer(&sampler->perf, perf_destroy);
	sampler_collect(sampler);
}

bool sampler_stream(struct sampler *sampler, const char *recording, GError **error)
{
	return log_stream(sampler->log, recording, error);
}

bool sampler_save(struct sampler *sampler, const char *recording, GError **error)
{
	take_lock();
	if (sampler->perf)
		perf_drain(sampler->perf, tasks_take, sampler->tasks);
	release_lock();
	sampler_collect(sampler);
	return log_save(sampler->log, recording, error);
}

void sampler_destroy(struct sampler *sampler)
{
	sampler_stop(sampler);
	log_destroy(sampler->log);
	tasks_destroy(sampler->tasks);
	close_descriptor(&sampler->stop);
	g_free(sampler);
}
