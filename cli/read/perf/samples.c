/* SPDX-License-Identifier: MIT */
/* Turns perf's call chains into stacks, and its periods into time. */
#include "cli/read/perf/samples.h"

#include "cli/util/nanoseconds.h"

#include <linux/perf_event.h>
#include <stdlib.h>

/* A period that is no time is converted at the median of so many recent rates. */
#define RATES 15
/* As at 250 MHz. Two samples that are further apart had a sleep between them. */
#define MAX_NS_PER_CYCLE 4.0

enum {
	IP = 2,
	PERIOD,
	CHAIN
};

struct perf_samples {
	struct model *model;
	struct perf_maps *maps;
	GHashTable *taken; /* an event's name -> whether its samples are taken */
	/* Whether those count cycles; of two kinds, each would count the whole time. */
	bool cycles;
	GPtrArray *functions; /* of the stack at hand */

	GArray *latest_ns;   /* by thread id: the time of its latest sample, or 0 */
	double rates[RATES]; /* nanoseconds for each count of a period */
	uint64_t rate_count;
};

struct perf_samples *perf_samples_create(struct model *model, struct perf_maps *maps)
{
	struct perf_samples *samples = g_new0(struct perf_samples, 1);

	samples->model = model;
	samples->maps = maps;
	samples->taken = g_hash_table_new(NULL, NULL);
	samples->functions = g_ptr_array_new();
	samples->latest_ns = g_array_new(FALSE, TRUE, sizeof(int64_t));
	return samples;
}

void perf_samples_destroy(struct perf_samples *samples)
{
	g_hash_table_unref(samples->taken);
	g_ptr_array_unref(samples->functions);
	g_array_unref(samples->latest_ns);
	g_free(samples);
}

/* A processor with two kinds of cores has two events, as in "cpu_atom/cycles/P". */
static bool is_taken(struct perf_samples *samples, const char *name)
{
	void *taken;

	if (g_hash_table_lookup_extended(samples->taken, name, NULL, &taken))
		return taken;

	bool clock = g_regex_match_simple("^(cpu|task)-clock\\b", name, G_REGEX_RAW, 0);
	bool cycles =
		g_regex_match_simple("^(\\w+/)?(cpu-|ref-)?cycles([:/]|$)", name, G_REGEX_RAW, 0);
	bool is_first = !samples->model->sampled && (clock || cycles);
	bool take = is_first || (samples->cycles && cycles && strchr(name, '/'));

	if (is_first) {
		samples->cycles = cycles;
		samples->model->sampled = true;
		samples->model->samples_lack_kernel =
			g_regex_match_simple("[:/][A-Zp]*u[A-Zp]*$", name, G_REGEX_RAW, 0);
	}
	g_hash_table_insert(samples->taken, (void *) name, GINT_TO_POINTER(take));
	return take;
}

static int compare_rates(const void *left, const void *right)
{
	const double *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

/* With `perf record -c`, the trace has no periods. */
static int64_t estimate_period(struct perf_samples *samples, const struct event *event,
			       const struct thread *thread)
{
	double count = MAX(event_uint(event, PERIOD), 1), sorted[RATES];

	g_array_set_size(samples->latest_ns, MAX(samples->latest_ns->len, thread->id + 1));

	int64_t *latest_ns = &g_array_index(samples->latest_ns, int64_t, thread->id);
	double rate = (double) (event->time_ns - *latest_ns) / count;

	if (*latest_ns && rate > 0 && (!event_has(event, PERIOD) || rate <= MAX_NS_PER_CYCLE))
		samples->rates[samples->rate_count++ % RATES] = rate;
	*latest_ns = event->time_ns;

	size_t known = MIN(samples->rate_count, RATES);

	memcpy(sorted, samples->rates, sizeof(sorted));
	qsort(sorted, known, sizeof(*sorted), compare_rates);
	return (int64_t) MIN(sorted[known / 2] * count, NS_PER_S);
}

static bool is_in_kernel(uint64_t address)
{
	return address >> 63;
}

static void add_frame(struct perf_samples *samples, const struct thread *thread, uint64_t address)
{
	const struct call_path *path = perf_maps_code_at(samples->maps, thread->process, address);

	for (uint32_t i = 0; i < path->depth; i++)
		g_ptr_array_add(samples->functions, (void *) path->functions[i]);
}

/* A chain has the kernel's frames, a marker, and then the program's, innermost first. */
static void find_stack(struct perf_samples *samples, const struct event *event,
		       const struct thread *thread, struct sample_event *sample)
{
	GPtrArray *functions = samples->functions;
	size_t count, first = 0;
	const uint64_t *chain = event_words(event, CHAIN, &count);

	count = MIN(count, UINT16_MAX);
	while (first < count && chain[first++] != PERF_CONTEXT_USER)
		;
	g_ptr_array_set_size(functions, 0);
	/* A return address may lie after the end of its function. */
	for (size_t i = count; i-- > first;)
		add_frame(samples, thread, chain[i] - (i > first));
	sample->rooted = count > first + 1;
	sample->in_kernel = is_in_kernel(event_uint(event, IP));
	if (functions->len == 0 && sample->in_kernel)
		g_ptr_array_add(functions,
				(void *) model_function_named(samples->model, "[kernel]", NULL, 0));
	else if (functions->len == 0)
		add_frame(samples, thread, event_uint(event, IP));
	sample->stack = model_path(
		samples->model, (const struct function *const *) functions->pdata, functions->len);
}

bool perf_samples_take(struct perf_samples *samples, const struct event *event,
		       struct thread *thread)
{
	struct point point = { .kind = POINT_SAMPLE, .time_ns = event->time_ns };

	if (!is_taken(samples, event->name))
		return false;
	point.sample.period_ns = samples->cycles || !event_has(event, PERIOD)
					 ? estimate_period(samples, event, thread)
					 : (int64_t) MIN(event_uint(event, PERIOD), NS_PER_S);
	find_stack(samples, event, thread, &point.sample);
	model_point(samples->model, thread, &point);
	return true;
}
