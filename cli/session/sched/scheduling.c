/* SPDX-License-Identifier: MIT */
/* Collects the kernel's switch records and writes them as a CTF trace. */
#include "cli/session/sched/scheduling.h"

#include "cli/ctf/sched-events.h"
#include "cli/os/deadline.h"
#include "cli/os/perf.h"
#include "cli/os/process.h"
#include "cli/write/side-trace.h"

#include <unistd.h>

/* What an ordinary user may lock for each CPU by default: some 16,000 switches. */
#define RING_SIZE (512 << 10)

static const struct perf_event_attr switches = { .config = PERF_COUNT_SW_DUMMY,
						 .context_switch = true,
						 .exclude_kernel = true };

struct sched_record {
	uint64_t time_ns;
	int32_t pid, tid;
	uint16_t kind; /* enum sched_event_id */
	uint16_t cpu;
	union {
		bool preempted;
		struct {
			int32_t ppid, ptid;
		};
		char name[16];
		uint64_t lost;
	};
};

struct sched_trace {
	struct ctf_writer *writer;
	struct ctf_class classes[SCHED_EVENT_COUNT]; /* the writer knows them by the same ids */
	struct ctf_stream **streams;                 /* by CPU, made when needed */
};

/* A thread that existed before the watching began. Only its first switch tells where it was. */
struct early_thread {
	struct sched_record state;
	uint64_t first_switch_ns; /* or UINT64_MAX */
	bool was_runnable;
};

struct sched {
	struct perf *perf;
	unsigned int cpu_count;
	GArray **records; /* of struct sched_record, by CPU */
	size_t limit;     /* on each of those, or 0 */
	uint64_t whole_since_ns;
	GHashTable *early_threads; /* by tid */
	struct sched_trace trace;
};

static bool trace_init(struct sched_trace *trace, const struct sched *sched, const char *recording,
		       GError **error)
{
	g_autofree char *directory = g_build_filename(recording, "sched", NULL);

	trace->writer = side_trace_create(directory, error);
	if (!trace->writer)
		return false;
	for (unsigned int id = 0; id < SCHED_EVENT_COUNT; id++) {
		struct ctf_field fields[CTF_MAX_FIELDS + 1];

		trace->classes[id] = sched_schema.class(id);
		ctf_class_fields(&trace->classes[id], fields);
		ctf_writer_declare(trace->writer, trace->classes[id].name, fields);
	}
	trace->streams = g_new0(struct ctf_stream *, sched->cpu_count);
	return true;
}

static void trace_deinit(struct sched_trace *trace)
{
	g_clear_pointer(&trace->writer, ctf_writer_destroy);
	g_clear_pointer(&trace->streams, g_free);
}

static union sched_fields fields_of(const struct sched_record *record)
{
#define THREAD .pid = record->pid, .tid = record->tid, .cpu = record->cpu
	switch (record->kind) {
	case SCHED_EVENT_switch_in:
		return (union sched_fields){ .switch_in = { THREAD } };
	case SCHED_EVENT_switch_out:
		return (union sched_fields){ .switch_out = { THREAD,
							     .preempted = record->preempted } };
	case SCHED_EVENT_fork:
		return (union sched_fields){ .fork = { THREAD, .ppid = record->ppid,
						       .ptid = record->ptid } };
	case SCHED_EVENT_comm:
		return (union sched_fields){ .comm = { THREAD, .name = record->name } };
	case SCHED_EVENT_exit:
		return (union sched_fields){ .exit = { THREAD } };
	default:
		return (union sched_fields){
			.lost = { .pid = -1, .tid = -1, .cpu = record->cpu, .count = record->lost }
		};
	}
#undef THREAD
}

static void write_record(const struct sched_trace *trace, struct ctf_stream *stream,
			 const struct sched_record *record)
{
	union sched_fields fields = fields_of(record);
	union ctf_value values[CTF_MAX_FIELDS];

	ctf_class_values(&trace->classes[record->kind], &fields, values);
	ctf_write(stream, record->kind, record->time_ns, values);
}

static void write_collected(const struct sched *sched, struct sched_trace *trace)
{
	for (unsigned int cpu = 0; cpu < sched->cpu_count; cpu++) {
		const GArray *records = sched->records[cpu];

		if (records->len > 0 && !trace->streams[cpu]) {
			g_autofree char *name = g_strdup_printf("cpu_%u", cpu);

			trace->streams[cpu] = ctf_writer_stream(trace->writer, name, cpu);
		}
		for (guint i = 0; i < records->len; i++) {
			const struct sched_record *record =
				&g_array_index(records, struct sched_record, i);

			if (record->time_ns >= sched->whole_since_ns)
				write_record(trace, trace->streams[cpu], record);
		}
	}
}

static void write_early_threads(const struct sched *sched, const struct sched_trace *trace)
{
	g_autoptr(GList) threads = g_hash_table_get_values(sched->early_threads);
	struct ctf_stream *stream = NULL;

	for (const GList *link = threads; link; link = link->next) {
		const struct early_thread *thread = link->data;

		if (!stream)
			stream = ctf_writer_stream(trace->writer, "initial", 0);
		write_record(trace, stream, &thread->state);
	}
}

static void note_early_threads(struct sched *sched, pid_t pid)
{
	g_autoptr(GArray) tids = process_threads(pid);
	uint64_t now = monotonic_ns();

	for (guint i = 0; i < tids->len; i++) {
		pid_t tid = g_array_index(tids, pid_t, i);
		struct process_status status;

		if (!thread_status_read(pid, tid, &status) || status.state == 'Z')
			continue;

		struct early_thread *thread = g_new0(struct early_thread, 1);

		thread->was_runnable = status.state == 'R';
		thread->first_switch_ns = UINT64_MAX;
		thread->state = (struct sched_record){
			.time_ns = now,
			.pid = pid,
			.tid = tid,
			.cpu = status.cpu,
			.kind = thread->was_runnable ? SCHED_EVENT_switch_in
						     : SCHED_EVENT_switch_out,
		};
		g_hash_table_insert(sched->early_threads, GINT_TO_POINTER(tid), thread);
	}
}

static void learn_early_state(struct sched *sched, const struct sched_record *record)
{
	void *key = GINT_TO_POINTER(record->tid);
	struct early_thread *thread = g_hash_table_lookup(sched->early_threads, key);

	if (!thread || record->time_ns >= thread->first_switch_ns)
		return;
	if (record->time_ns <= thread->state.time_ns) {
		g_hash_table_remove(sched->early_threads, key);
		return;
	}
	thread->first_switch_ns = record->time_ns;
	thread->state.kind = record->kind == SCHED_EVENT_switch_in ? SCHED_EVENT_switch_out
								   : SCHED_EVENT_switch_in;
	thread->state.preempted = thread->was_runnable;
	thread->state.cpu = record->cpu;
}

static void add_record(struct sched *sched, const struct sched_record *record)
{
	GArray *records = sched->records[record->cpu];

	if (record->kind == SCHED_EVENT_switch_in || record->kind == SCHED_EVENT_switch_out ||
	    record->kind == SCHED_EVENT_exit)
		learn_early_state(sched, record);
	g_array_append_vals(records, record, 1);
	if (!sched->limit || records->len < sched->limit)
		return;
	/* What other CPUs remember from before this would show threads in states that had ended. */
	g_array_remove_range(records, 0, records->len / 4);
	sched->whole_since_ns =
		MAX(sched->whole_since_ns, g_array_index(records, struct sched_record, 0).time_ns);
}

static void take_record(const struct perf_record *raw, void *sched)
{
	struct sched_record record = {
		.time_ns = raw->time_ns, .pid = raw->pid, .tid = raw->tid, .cpu = raw->cpu
	};
	const struct perf_task *task = raw->body;
	const struct perf_name *name = raw->body;

	switch (raw->type) {
	case PERF_RECORD_SWITCH:
		record.kind = raw->misc & PERF_RECORD_MISC_SWITCH_OUT ? SCHED_EVENT_switch_out
								      : SCHED_EVENT_switch_in;
		record.preempted = raw->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		record.kind = raw->type == PERF_RECORD_FORK ? SCHED_EVENT_fork : SCHED_EVENT_exit;
		record.pid = task->pid;
		record.tid = task->tid;
		record.ppid = task->ppid;
		record.ptid = task->ptid;
		break;
	case PERF_RECORD_COMM:
		record.kind = SCHED_EVENT_comm;
		record.pid = name->pid;
		record.tid = name->tid;
		g_strlcpy(record.name, name->text, sizeof(record.name));
		break;
	case PERF_RECORD_LOST:
		record.kind = SCHED_EVENT_lost;
		record.lost = raw->lost;
		break;
	default:
		return;
	}
	add_record(sched, &record);
}

bool sched_check(GError **error)
{
	return perf_allows(&switches, error);
}

struct sched *sched_create(pid_t pid, uint64_t keep, GError **error)
{
	struct perf *perf = perf_create(&switches, RING_SIZE);

	/* A thread that is watched twice only repeats its records. */
	if (!perf_watch(perf, pid, error)) {
		perf_destroy(perf);
		return NULL;
	}

	struct sched *sched = g_new0(struct sched, 1);

	sched->perf = perf;
	sched->cpu_count = sysconf(_SC_NPROCESSORS_CONF);
	sched->records = g_new(GArray *, sched->cpu_count);
	for (unsigned int cpu = 0; cpu < sched->cpu_count; cpu++)
		sched->records[cpu] = g_array_new(false, false, sizeof(struct sched_record));
	if (keep)
		sched->limit = MAX(keep / sched->cpu_count / sizeof(struct sched_record), 64);
	sched->early_threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	note_early_threads(sched, pid);
	return sched;
}

int sched_descriptor(const struct sched *sched)
{
	return perf_descriptor(sched->perf);
}

void sched_collect(struct sched *sched)
{
	perf_drain(sched->perf, take_record, sched);
}

bool sched_stream(struct sched *sched, const char *recording, bool last, GError **error)
{
	if (!sched->trace.writer && !trace_init(&sched->trace, sched, recording, error))
		return false;
	write_collected(sched, &sched->trace);
	for (unsigned int cpu = 0; cpu < sched->cpu_count; cpu++)
		g_array_set_size(sched->records[cpu], 0);
	if (last)
		write_early_threads(sched, &sched->trace);
	return ctf_writer_flush(sched->trace.writer, error);
}

bool sched_save(struct sched *sched, const char *recording, GError **error)
{
	struct sched_trace trace = { 0 };

	if (!trace_init(&trace, sched, recording, error))
		return false;
	write_collected(sched, &trace);
	if (!sched->whole_since_ns)
		write_early_threads(sched, &trace);

	bool saved = ctf_writer_flush(trace.writer, error);

	trace_deinit(&trace);
	return saved;
}

void sched_destroy(struct sched *sched)
{
	perf_destroy(sched->perf);
	for (unsigned int cpu = 0; cpu < sched->cpu_count; cpu++)
		g_array_unref(sched->records[cpu]);
	g_free(sched->records);
	g_hash_table_unref(sched->early_threads);
	trace_deinit(&sched->trace);
	g_free(sched);
}
