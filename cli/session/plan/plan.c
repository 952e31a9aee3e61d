/* SPDX-License-Identifier: MIT */
/* Chooses the channels, buffers and events of a session. */
#include "cli/session/plan/plan.h"

#include "cli/os/files.h"
#include "cli/session/plan/lttng-version.h"

#include <string.h>
#include <unistd.h>

#define KIB UINT64_C(1024)
#define MIB (KIB * KIB)

#define OUR_EVENTS "threadline:*"
#define PACKED_EVENT "threadline:calls"
#define DIRECT_EVENTS "lttng_ust_cyg_profile:*"

/*
 * A busy thread fills 4 MiB in some 20 ms, which is about how long the consumer daemon may have to
 * wait for a CPU; a full buffer costs the thread 100 ms. Every process pays at its start for
 * clearing one buffer for each CPU, so large machines get smaller ones.
 */
#define BUFFER_PER_CPU (4 * MIB)
#define SMALLEST_DEFAULT_BUFFER (256 * KIB)
#define BUFFERS_PER_PROCESS (64 * MIB)
/* This many processes should fit in /dev/shm at once; containers often have only 64 MiB. */
#define EXPECTED_PROCESSES 16
/* Or this many collectors, with room left for what the program itself keeps there. */
#define EXPECTED_RECORDINGS 6
#define KERNEL_BUFFER_PER_CPU (8 * MIB)
/* Holds the state dump of some 5,000 threads. */
#define FLIGHT_THREADS_BUFFER (2 * MIB)
#define SUBBUFFERS 8

#define LARGE_BATCH (16 * KIB)
#define LARGE_BATCH_SUBBUFFER (64 * KIB)

/*
 * Finite, since a thread that waits for a consumer daemon that has died is never woken. An event
 * is dropped, and counted, only if nothing at all could be written for this long.
 */
#define BLOCKING_TIMEOUT_US 5000000
/* How far a recording that is being written may lag. The metadata must not lag its data. */
#define DATA_TIMER_US 500000
#define METADATA_TIMER_US 250000

static uint64_t cpu_count(void)
{
	return MAX(sysconf(_SC_NPROCESSORS_CONF), 1);
}

static uint64_t default_buffer_size(const struct plan *plan)
{
	uint64_t sharers = plan->collected && !plan->has_applications ? EXPECTED_RECORDINGS
								      : EXPECTED_PROCESSES;
	uint64_t budget = MIN(BUFFERS_PER_PROCESS, shared_memory_free() / sharers);

	return CLAMP(budget / cpu_count(), SMALLEST_DEFAULT_BUFFER, BUFFER_PER_CPU);
}

static uint64_t round_down_to_power_of_two(uint64_t value)
{
	return UINT64_C(1) << (g_bit_storage(value) - 1);
}

static struct channel_plan *add_channel(struct plan *plan, const char *name, uint64_t bytes_per_cpu)
{
	struct channel_plan *channel = &plan->channels[plan->channel_count++];
	uint64_t page = sysconf(_SC_PAGESIZE);
	uint64_t bytes = round_down_to_power_of_two(MAX(bytes_per_cpu, 2 * page));

	channel->name = name;
	channel->subbuffer_size = MAX(bytes / SUBBUFFERS, page);
	channel->subbuffer_count = bytes / channel->subbuffer_size;
	return channel;
}

static void add_user_events(const struct plan *plan, struct channel_plan *channel,
			    const struct settings *settings)
{
	if (settings->direct) {
		list_add(&channel->events, DIRECT_EVENTS);
		list_add(&channel->events, "lttng_ust_statedump:*");
		list_add(&channel->events, "lttng_ust_lib:*");
	}
	if (settings->direct && !plan->collected)
		list_add(&channel->excluded, PACKED_EVENT);
	list_add_all(&channel->events, settings->ust);
	if (settings->direct || settings->ust)
		list_add_all(&channel->contexts, (char *[]){ "vpid", "vtid", "procname", NULL });
	list_add_all(&channel->contexts, settings->contexts);
	/* Under a wide pattern, the library would write every call in both encodings. */
	if (!settings->direct && list_has(settings->ust, "*"))
		list_add(&channel->excluded, DIRECT_EVENTS);
}

static void plan_stream(struct plan *plan, const struct settings *settings)
{
	uint64_t size = settings_size(settings->buffer_size, default_buffer_size(plan));
	struct channel_plan *channel = add_channel(plan, "threadline", size);

	channel->switch_timer_us = DATA_TIMER_US;
	/* The collector holds up nobody for good: the recorder ends it if the daemons fail. */
	channel->blocking_timeout_us = !plan->has_applications ? -1
				       : settings->lossy       ? 0
							       : BLOCKING_TIMEOUT_US;
	plan->lacks_metadata_timer = !plan->collected && !LTTNG_HAS_METADATA_CHANNEL;
	if (!plan->collected && LTTNG_HAS_METADATA_CHANNEL)
		plan->metadata = (struct channel_plan){
			.name = "metadata",
			.subbuffer_size = sysconf(_SC_PAGESIZE),
			.subbuffer_count = 2,
			.switch_timer_us = METADATA_TIMER_US,
		};
	list_add(&channel->events, OUR_EVENTS);
	add_user_events(plan, channel, settings);
}

/* The calls have a channel of their own, so that they never overwrite the state dump. */
static void plan_flight(struct plan *plan, const struct settings *settings)
{
	uint64_t size = settings_size(settings->flight, 0) / cpu_count();
	struct channel_plan *calls = add_channel(plan, "calls", size);
	struct channel_plan *threads = add_channel(plan, "threads", FLIGHT_THREADS_BUFFER);

	/* A process that is killed inside a tracepoint stops its ring, which must not be the
	 * collector's. */
	struct channel_plan *program = plan->collected && plan->has_applications
					       ? add_channel(plan, "program", size)
					       : calls;

	plan->flight = true;
	list_add(&calls->events, PACKED_EVENT);
	add_user_events(plan, program, settings);
	list_add(&program->excluded, OUR_EVENTS);
	list_add(&threads->events, OUR_EVENTS);
	list_add(&threads->excluded, PACKED_EVENT);
	list_add_all(&threads->contexts, program->contexts);
}

void plan_recording(struct plan *plan, const struct settings *settings, bool collected)
{
	plan->collected = collected;
	plan->has_applications = !collected || settings->direct || settings->ust || settings->jul;
	if (settings->flight)
		plan_flight(plan, settings);
	else
		plan_stream(plan, settings);
	if (plan->channels[0].subbuffer_size >= LARGE_BATCH_SUBBUFFER)
		plan->batch_size = LARGE_BATCH;
	list_add_all(&plan->jul, settings->jul);
	if (!settings->kernel)
		return;

	uint64_t size = settings_size(settings->kernel_buffer_size, KERNEL_BUFFER_PER_CPU);
	struct channel_plan *kernel = add_channel(plan, "kernel", size);

	kernel->kernel = true;
	kernel->switch_timer_us = plan->channels[0].switch_timer_us;
	list_add_all(&kernel->events, settings->kernel);
	list_add_all(&kernel->contexts, settings->kernel_contexts);
}

void plan_dump(struct plan *plan)
{
	struct channel_plan *channel = add_channel(plan, "threadline", default_buffer_size(plan));

	channel->blocking_timeout_us = BLOCKING_TIMEOUT_US;
	list_add(&channel->events, OUR_EVENTS);
	list_add(&channel->excluded, PACKED_EVENT);
}

unsigned int plan_collector_rings(const struct plan *plan)
{
	const struct channel_plan *channel = &plan->channels[0];

	/* One stream is the cheapest to read, so it takes no more than it needs for slack. */
	return plan->flight ? cpu_count()
			    : CLAMP(BUFFER_PER_CPU /
					    (channel->subbuffer_size * channel->subbuffer_count),
				    1, cpu_count());
}

uint64_t plan_shared_memory(const struct plan *plan)
{
	uint64_t bytes = 0;

	/* A ring that overwrites has one more sub-buffer, for its reader. */
	for (size_t i = 0; i < plan->channel_count; i++)
		if (!plan->channels[i].kernel)
			bytes += plan->channels[i].subbuffer_size *
				 (plan->channels[i].subbuffer_count + plan->flight);
	return bytes * cpu_count();
}

char **plan_kernel_events(const struct plan *plan)
{
	const struct channel_plan *last = &plan->channels[plan->channel_count - 1];

	return last->kernel ? last->events : NULL;
}

static void drop_last_channel(struct plan *plan)
{
	struct channel_plan *last = &plan->channels[--plan->channel_count];

	g_strfreev(last->events);
	g_strfreev(last->excluded);
	g_strfreev(last->contexts);
}

void plan_drop_kernel(struct plan *plan)
{
	if (plan_kernel_events(plan))
		drop_last_channel(plan);
}

char **plan_exclusions(const struct channel_plan *channel, const char *event)
{
	char **exclusions = NULL;

	if (!strchr(event, '*'))
		return NULL;
	for (char **name = channel->excluded; name && *name; name++)
		if (g_pattern_match_simple(event, *name))
			list_add(&exclusions, *name);
	return exclusions;
}

void plan_deinit(struct plan *plan)
{
	while (plan->channel_count > 0)
		drop_last_channel(plan);
	g_free(plan->session);
	g_free(plan->directory);
	g_free(plan->url);
	g_strfreev(plan->jul);
	*plan = (struct plan){ 0 };
}
