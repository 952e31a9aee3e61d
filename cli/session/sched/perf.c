/* SPDX-License-Identifier: MIT */
/* Reads context-switch records from perf_event_open(2), with one ring for each CPU. */
#include "cli/session/sched/perf.h"

#include "cli/os/files.h"
#include "cli/os/process.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* What an ordinary user may lock for each CPU by default: some 20,000 switches. */
#define RING_SIZE (512 << 10)
#define WAKEUP_BYTES (64 << 10)
/* Threads that appear while we attach may come from a thread that is not watched yet. */
#define ATTACH_ROUNDS 3
#define FORMAT_LOST (1u << 4) /* PERF_FORMAT_LOST, from Linux 6.0 */
#define PARANOID_SETTING "/proc/sys/kernel/perf_event_paranoid"

struct ring {
	GArray *events; /* descriptors, one for each thread; the first owns the mapping */
	struct perf_event_mmap_page *page;
	size_t mapped;
	uint64_t reported_lost;
};

struct perf {
	struct perf_event_attr attributes;
	int epoll;
	unsigned int cpu_count;
	struct ring rings[];
};

/* Every record ends with this. */
struct trailer {
	uint32_t pid, tid;
	uint64_t time_ns;
};

struct raw_record {
	struct perf_event_header header;
	union {
		struct {
			uint32_t pid, ppid, tid, ptid;
		} task;
		struct {
			uint32_t pid, tid;
			char text[16];
		} name;
		struct {
			uint64_t id, count;
		} lost;
	};
};

static int open_event(struct perf *perf, pid_t tid, unsigned int cpu)
{
	int fd =
		syscall(SYS_perf_event_open, &perf->attributes, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd >= 0 || errno != EINVAL || !perf->attributes.read_format)
		return fd;
	perf->attributes.read_format = 0;
	return open_event(perf, tid, cpu);
}

/* All of a user's rings share one budget of locked memory. */
static bool map_ring(struct perf *perf, struct ring *ring, int fd)
{
	size_t page = sysconf(_SC_PAGESIZE);
	struct epoll_event wanted = { .events = EPOLLIN | EPOLLET };

	for (size_t size = RING_SIZE; size >= page; size /= 2) {
		void *memory = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

		if (memory == MAP_FAILED)
			continue;
		ring->page = memory;
		ring->mapped = page + size;
		return epoll_ctl(perf->epoll, EPOLL_CTL_ADD, fd, &wanted) == 0;
	}
	return false;
}

static bool explain_refusal(GError **error)
{
	int cause = errno;
	g_autofree char *level = read_first_line(PARANOID_SETTING);

	if ((cause == EACCES || cause == EPERM) && level && g_ascii_strtoll(level, NULL, 10) > 2)
		return fail(error,
			    "kernel.perf_event_paranoid is %s; "
			    "'sudo sysctl kernel.perf_event_paranoid=2' allows it",
			    level);
	if (cause == EMFILE)
		return fail(error,
			    "each thread needs a descriptor for each CPU; raise 'ulimit -Hn'");
	return fail(error,
		    "perf_event_open: %s; kernel.perf_event_paranoid (%s) must be 2 or less, and a "
		    "container's seccomp profile must allow the call",
		    g_strerror(cause), level ? level : "absent");
}

static bool watch_thread(struct perf *perf, pid_t tid, GError **error)
{
	for (unsigned int cpu = 0; cpu < perf->cpu_count; cpu++) {
		struct ring *ring = &perf->rings[cpu];
		int fd = open_event(perf, tid, cpu);

		/* The thread has ended, or the CPU is offline. */
		if (fd < 0 && (errno == ESRCH || errno == ENODEV))
			continue;
		if (fd < 0)
			return explain_refusal(error);
		g_array_append_val(ring->events, fd);
		if (ring->page ? ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT,
				       g_array_index(ring->events, int, 0)) != 0
			       : !map_ring(perf, ring, fd))
			return fail_errno(error,
					  "no ring buffer within kernel.perf_event_mlock_kb");
	}
	return true;
}

static bool watch_process(struct perf *perf, pid_t pid, GError **error)
{
	g_autoptr(GHashTable) watched = g_hash_table_new(NULL, NULL);

	/* A new thread that has inherited an event as well only repeats its records. */
	for (int round = 0; round < ATTACH_ROUNDS; round++) {
		g_autoptr(GArray) threads = process_threads(pid);

		for (guint i = 0; i < threads->len; i++) {
			pid_t tid = g_array_index(threads, pid_t, i);

			if (g_hash_table_add(watched, GINT_TO_POINTER(tid)) &&
			    !watch_thread(perf, tid, error))
				return false;
		}
	}
	return true;
}

struct perf *perf_create(pid_t pid, GError **error)
{
	unsigned int cpu_count = sysconf(_SC_NPROCESSORS_CONF);
	struct perf *perf = g_malloc0(sizeof(*perf) + cpu_count * sizeof(struct ring));
	struct rlimit files;

	perf->attributes = (struct perf_event_attr){
		.size = sizeof(struct perf_event_attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.sample_id_all = true,
		.read_format = FORMAT_LOST,
		.context_switch = true,
		.task = true,
		.comm = true,
		.inherit = true,
		.exclude_kernel = true,
		.exclude_hv = true,
		.use_clockid = true,
		.clockid = CLOCK_MONOTONIC,
		.watermark = true,
		.wakeup_watermark = WAKEUP_BYTES,
	};
	perf->epoll = epoll_create1(EPOLL_CLOEXEC);
	perf->cpu_count = cpu_count;
	for (unsigned int cpu = 0; cpu < cpu_count; cpu++)
		perf->rings[cpu].events = g_array_new(false, false, sizeof(int));
	if (getrlimit(RLIMIT_NOFILE, &files) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	if (!watch_process(perf, pid, error))
		g_clear_pointer(&perf, perf_destroy);
	return perf;
}

int perf_descriptor(const struct perf *perf)
{
	return perf->epoll;
}

static void copy_out(const struct ring *ring, uint64_t position, void *to, size_t size)
{
	const char *data = (const char *) ring->page + ring->page->data_offset;
	size_t offset = position % ring->page->data_size;
	size_t first = MIN(size, ring->page->data_size - offset);

	memcpy(to, data + offset, first);
	memcpy((char *) to + first, data, size - first);
}

static bool decode(const struct raw_record *raw, struct sched_record *record)
{
	switch (raw->header.type) {
	case PERF_RECORD_SWITCH:
		record->kind = raw->header.misc & PERF_RECORD_MISC_SWITCH_OUT
				       ? SCHED_EVENT_switch_out
				       : SCHED_EVENT_switch_in;
		record->preempted = raw->header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
		return true;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		record->kind =
			raw->header.type == PERF_RECORD_FORK ? SCHED_EVENT_fork : SCHED_EVENT_exit;
		record->pid = raw->task.pid;
		record->tid = raw->task.tid;
		record->ppid = raw->task.ppid;
		record->ptid = raw->task.ptid;
		return true;
	case PERF_RECORD_COMM:
		record->kind = SCHED_EVENT_comm;
		record->pid = raw->name.pid;
		record->tid = raw->name.tid;
		g_strlcpy(record->name, raw->name.text, sizeof(record->name));
		return true;
	case PERF_RECORD_LOST:
		record->kind = SCHED_EVENT_lost;
		record->lost = raw->lost.count;
		return true;
	default:
		return false;
	}
}

static uint64_t count_lost(const struct perf *perf, const struct ring *ring)
{
	uint64_t total = 0, values[2];

	for (guint i = 0; perf->attributes.read_format && i < ring->events->len; i++)
		if (read(g_array_index(ring->events, int, i), values, sizeof(values)) > 0)
			total += values[1];
	return total;
}

static void drain_ring(struct perf *perf, unsigned int cpu, perf_callback *callback, void *data)
{
	struct ring *ring = &perf->rings[cpu];
	/* Pairs with the kernel's store of data_head after the records. */
	uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	uint64_t tail = ring->page->data_tail;
	uint64_t oldest = tail;
	struct sched_record record = { 0 };

	while (tail < head) {
		struct raw_record raw;
		struct trailer trailer;

		copy_out(ring, tail, &raw, sizeof(raw));
		tail += raw.header.size;
		copy_out(ring, tail - sizeof(trailer), &trailer, sizeof(trailer));
		record = (struct sched_record){ .time_ns = trailer.time_ns,
						.pid = trailer.pid,
						.tid = trailer.tid,
						.cpu = cpu };
		if (decode(&raw, &record) &&
		    (record.kind != SCHED_EVENT_lost || !perf->attributes.read_format))
			callback(&record, data);
	}
	/* Our reads are done before the kernel may write there again. */
	__atomic_store_n(&ring->page->data_tail, tail, __ATOMIC_RELEASE);

	/* The kernel's own record of a loss comes late, and only if another switch follows. */
	uint64_t used = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE) - oldest;
	uint64_t lost = used > ring->page->data_size / 2 ? count_lost(perf, ring) : 0;

	if (lost > ring->reported_lost) {
		record.kind = SCHED_EVENT_lost;
		record.lost = lost - ring->reported_lost;
		ring->reported_lost = lost;
		callback(&record, data);
	}
}

void perf_drain(struct perf *perf, perf_callback *callback, void *data)
{
	struct epoll_event event;

	for (unsigned int cpu = 0; cpu < perf->cpu_count; cpu++) {
		epoll_wait(perf->epoll, &event, 1, 0);
		if (perf->rings[cpu].page)
			drain_ring(perf, cpu, callback, data);
	}
}

void perf_destroy(struct perf *perf)
{
	for (unsigned int cpu = 0; cpu < perf->cpu_count; cpu++) {
		struct ring *ring = &perf->rings[cpu];

		if (ring->page)
			munmap(ring->page, ring->mapped);
		for (guint i = 0; i < ring->events->len; i++)
			close(g_array_index(ring->events, int, i));
		g_array_unref(ring->events);
	}
	close_descriptor(&perf->epoll);
	g_free(perf);
}
