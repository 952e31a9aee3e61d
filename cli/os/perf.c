/* SPDX-License-Identifier: MIT */
/* Opens a perf event for each thread and CPU, and merges the CPUs' rings. */
#include "cli/os/perf.h"

#include "cli/os/deadline.h"
#include "cli/os/files.h"
#include "cli/os/process.h"
#include "cli/util/heap.h"

#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* The reader is woken when this part of a ring is full. */
#define WAKEUP_FRACTION 8
/* Threads that appear while we attach may come from a thread that is not watched yet. */
#define ATTACH_ROUNDS 3
#define FORMAT_LOST (1u << 4) /* PERF_FORMAT_LOST, from Linux 6.0 */
#define PARANOID_SETTING "/proc/sys/kernel/perf_event_paranoid"
#define LOCKING_SETTING "/proc/sys/kernel/perf_event_mlock_kb"

/* A sample begins with this, and every other record ends with it. */
struct origin {
	int32_t pid, tid;
	uint64_t time_ns, source;
};

struct ring {
	GArray *events; /* descriptors, one for each thread; the first owns the mapping */
	struct perf_event_mmap_page *page;
	size_t mapped;
	uint64_t reported_lost;
	uint64_t latest_ns; /* of the last record that was taken */

	/* During a drain. */
	uint64_t oldest, tail, head;
	struct perf_event_header header; /* of the record at `tail` */
	struct origin origin;
};

struct perf {
	struct perf_event_attr attributes;
	size_t ring_size;
	int epoll;
	struct heap pending; /* of the rings that have records */
	uint64_t
		whole[UINT16_MAX / sizeof(uint64_t) + 1]; /* a record that a ring's end has split */
	unsigned int cpu_count;
	struct ring rings[];
};

static struct perf_event_attr complete(const struct perf_event_attr *wanted)
{
	struct perf_event_attr attributes = *wanted;

	attributes.size = sizeof(attributes);
	attributes.type = PERF_TYPE_SOFTWARE;
	attributes.sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID;
	attributes.sample_id_all = true;
	attributes.read_format = FORMAT_LOST;
	attributes.task = attributes.comm = attributes.inherit = true;
	attributes.exclude_hv = true;
	attributes.use_clockid = true;
	attributes.clockid = CLOCK_MONOTONIC;
	return attributes;
}

static int open_event(struct perf_event_attr *attributes, pid_t tid, int cpu)
{
	int fd = syscall(SYS_perf_event_open, attributes, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd >= 0 || errno != EINVAL || !attributes->read_format)
		return fd;
	attributes->read_format = 0;
	return open_event(attributes, tid, cpu);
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

bool perf_allows(const struct perf_event_attr *wanted, GError **error)
{
	struct perf_event_attr attributes = complete(wanted);

	attributes.disabled = true;

	int fd = open_event(&attributes, 0, -1);

	if (fd < 0)
		return explain_refusal(error);
	close(fd);
	return true;
}

size_t perf_ring_budget(void)
{
	g_autofree char *setting = read_first_line(LOCKING_SETTING);
	uint64_t page = sysconf(_SC_PAGESIZE);
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_MEMLOCK, &limit);

	uint64_t own = geteuid() == 0 ? G_MAXUINT32 : MIN(limit.rlim_cur, G_MAXUINT32);
	uint64_t shared = setting ? g_ascii_strtoull(setting, NULL, 10) << 10 : 0;
	uint64_t bytes = shared + own / sysconf(_SC_NPROCESSORS_ONLN);

	return UINT64_C(1) << (g_bit_storage(MAX(bytes, 2 * page) - page) - 1);
}

/* All of a user's rings share one budget of locked memory. */
static bool map_ring(struct perf *perf, struct ring *ring, int fd)
{
	size_t page = sysconf(_SC_PAGESIZE);
	struct epoll_event wanted = { .events = EPOLLIN | EPOLLET };

	for (size_t size = perf->ring_size; size >= page; size /= 2) {
		/* A ring that cannot hold a few samples would only count their loss. */
		if (size < 2 * (size_t) perf->attributes.sample_stack_user)
			break;

		void *memory = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

		if (memory == MAP_FAILED)
			continue;
		/* A child of the recorder is not to keep the ring locked. */
		madvise(memory, page + size, MADV_DONTFORK);
		ring->page = memory;
		ring->mapped = page + size;
		return epoll_ctl(perf->epoll, EPOLL_CTL_ADD, fd, &wanted) == 0;
	}
	return false;
}

static bool watch_thread(struct perf *perf, pid_t tid, GError **error)
{
	for (unsigned int cpu = 0; cpu < perf->cpu_count; cpu++) {
		struct ring *ring = &perf->rings[cpu];
		int fd = open_event(&perf->attributes, tid, cpu), cause = errno;

		/* The thread has ended, or the CPU is offline. */
		if (fd < 0 && (cause == ESRCH || cause == ENODEV))
			continue;
		if (fd < 0 && cause == EACCES && perf_allows(&perf->attributes, NULL))
			return fail(error,
				    "only root may watch thread %d, which is another user's or "
				    "has changed its credentials",
				    tid);
		errno = cause;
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

bool perf_watch(struct perf *perf, pid_t pid, GError **error)
{
	g_autoptr(GHashTable) watched = g_hash_table_new(NULL, NULL);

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

struct perf *perf_create(const struct perf_event_attr *wanted, size_t ring_size)
{
	unsigned int cpu_count = sysconf(_SC_NPROCESSORS_CONF);
	struct perf *perf = g_malloc0(sizeof(*perf) + cpu_count * sizeof(struct ring));
	struct rlimit files;

	perf->attributes = complete(wanted);
	perf->attributes.watermark = true;
	perf->attributes.wakeup_watermark = ring_size / WAKEUP_FRACTION;
	perf->ring_size = ring_size;
	perf->epoll = epoll_create1(EPOLL_CLOEXEC);
	perf->cpu_count = cpu_count;
	for (unsigned int cpu = 0; cpu < cpu_count; cpu++)
		perf->rings[cpu].events = g_array_new(false, false, sizeof(int));
	if (getrlimit(RLIMIT_NOFILE, &files) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
	return perf;
}

int perf_descriptor(const struct perf *perf)
{
	return perf->epoll;
}

/* In the ring itself if they lie in one piece there, else in SPARE. */
static const void *bytes_at(const struct ring *ring, uint64_t position, size_t size, void *spare)
{
	const char *data = (const char *) ring->page + ring->page->data_offset;
	size_t offset = position % ring->page->data_size;
	size_t first = ring->page->data_size - offset;

	if (size <= first)
		return data + offset;
	memcpy(mempcpy(spare, data + offset, first), data, size - first);
	return spare;
}

/* Reads the header and origin of the ring's next record. False if none is older than UNTIL_NS. */
static bool peek(struct ring *ring, uint64_t until_ns)
{
	struct perf_event_header *header = &ring->header;
	struct origin *origin = &ring->origin;

	if (ring->tail >= ring->head)
		return false;
	memmove(header, bytes_at(ring, ring->tail, sizeof(*header), header), sizeof(*header));

	size_t at = header->type == PERF_RECORD_SAMPLE ? sizeof(*header)
						       : header->size - sizeof(*origin);

	memmove(origin, bytes_at(ring, ring->tail + at, sizeof(*origin), origin), sizeof(*origin));
	return origin->time_ns <= until_ns;
}

static void take_record(struct perf *perf, struct ring *ring, perf_callback *callback, void *data)
{
	const struct perf_event_header *header = &ring->header;
	size_t before =
		sizeof(*header) + (header->type == PERF_RECORD_SAMPLE ? sizeof(struct origin) : 0);
	struct perf_record record = {
		.type = header->type,
		.misc = header->misc,
		.cpu = ring - perf->rings,
		.time_ns = ring->origin.time_ns,
		.pid = ring->origin.pid,
		.tid = ring->origin.tid,
		.source = ring->origin.source,
		.size = header->size - sizeof(*header) - sizeof(struct origin),
	};

	record.body = bytes_at(ring, ring->tail + before, record.size, perf->whole);
	if (record.type == PERF_RECORD_LOST)
		record.lost = ((const uint64_t *) record.body)[1];
	if (record.type != PERF_RECORD_LOST || !perf->attributes.read_format)
		callback(&record, data);
	ring->latest_ns = record.time_ns;
	ring->tail += header->size;
	/* Our reads are done before the kernel may write there again. */
	__atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
}

/* The kernel's own record of a loss comes late, and only if another record follows. */
static void report_loss(struct perf *perf, struct ring *ring, perf_callback *callback, void *data)
{
	uint64_t used = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE) - ring->oldest;
	uint64_t lost = 0, values[2];

	if (!perf->attributes.read_format || used < ring->page->data_size / 4)
		return;
	for (guint i = 0; i < ring->events->len; i++)
		if (read(g_array_index(ring->events, int, i), values, sizeof(values)) > 0)
			lost += values[1];
	if (lost <= ring->reported_lost)
		return;
	callback(&(struct perf_record){ .type = PERF_RECORD_LOST,
					.cpu = ring - perf->rings,
					.time_ns = ring->latest_ns,
					.lost = lost - ring->reported_lost },
		 data);
	ring->reported_lost = lost;
}

void perf_drain(struct perf *perf, perf_callback *callback, void *data)
{
	/* Whatever led to a record of this time or earlier is in some ring by now. */
	uint64_t until_ns = monotonic_ns();
	struct epoll_event event;

	for (struct ring *ring = perf->rings; ring < perf->rings + perf->cpu_count; ring++) {
		epoll_wait(perf->epoll, &event, 1, 0);
		if (!ring->page)
			continue;
		/* Pairs with the kernel's store of data_head after the records. */
		ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
		ring->oldest = ring->tail;
		if (peek(ring, until_ns))
			heap_push(&perf->pending, (struct heap_entry){ ring->origin.time_ns,
								       ring - perf->rings, ring });
	}
	while (perf->pending.count > 0) {
		struct ring *ring = perf->pending.entries[0].item;

		take_record(perf, ring, callback, data);
		if (peek(ring, until_ns)) {
			heap_retime(&perf->pending, ring->origin.time_ns);
		} else {
			heap_pop(&perf->pending);
			report_loss(perf, ring, callback, data);
		}
	}
}

uint64_t perf_count(const struct perf *perf)
{
	uint64_t count = 0, values[2];

	for (const struct ring *ring = perf->rings; ring < perf->rings + perf->cpu_count; ring++)
		for (guint i = 0; i < ring->events->len; i++)
			if (read(g_array_index(ring->events, int, i), values, sizeof(values)) > 0)
				count += values[0];
	return count;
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
	heap_clear(&perf->pending);
	close_descriptor(&perf->epoll);
	g_free(perf);
}
