/* SPDX-License-Identifier: MIT */
/*
 * The spool's descriptor is closed as soon as it is mapped. From then on mremap() reaches any part
 * of the file from that mapping, so a forked child gets its extents with no path and no descriptor,
 * whatever its root directory, user or seccomp filter.
 */
#include "lib/preload/output/spool/extents.h"

#include "lib/preload/base/arch.h"
#include "lib/preload/base/clock.h"
#include "lib/preload/base/debug.h"
#include "lib/preload/base/real.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

static uint32_t *bell;
static struct spool_control *control;
/* The start of the file again, with no access: so is what mremap() makes of it, at first. */
static void *anchor;

/* The heartbeat as it was last seen, and for how many waits it has stayed so. */
static uint32_t last_heartbeat, silent_waits;

static int receive_descriptor(int socket, struct spool_welcome *welcome)
{
	_Alignas(struct cmsghdr) char space[CMSG_SPACE(sizeof(int))];
	struct msghdr message = { .msg_iov = &(struct iovec){ welcome, sizeof(*welcome) },
				  .msg_iovlen = 1,
				  .msg_control = space,
				  .msg_controllen = sizeof(space) };
	int fd = -1;

	if (TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC)) == sizeof(*welcome) &&
	    CMSG_FIRSTHDR(&message))
		memcpy(&fd, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof(fd));
	return fd;
}

static int fetch_descriptor(const char *path, struct spool_welcome *welcome)
{
	const struct timeval patience = { SPOOL_PATIENCE_MS / 1000, 0 };
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = -1, collector = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

	if (collector < 0)
		return -1;
	memcpy(address.sun_path, path, strnlen(path, sizeof(address.sun_path) - 1));
	setsockopt(collector, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	setsockopt(collector, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	if (TEMP_FAILURE_RETRY(connect(collector, (struct sockaddr *) &address, sizeof(address))) ==
	    0)
		fd = receive_descriptor(collector, welcome);
	close_own(collector);
	return fd;
}

static bool map_control(int fd)
{
	size_t size = SPOOL_ALIGNMENT + sizeof(*control);
	int seals = fcntl(fd, F_GET_SEALS);
	/* If the file could shrink, touching it could be a SIGBUS. */
	uint8_t *start = seals >= 0 && seals & F_SEAL_SHRINK
				 ? mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0)
				 : MAP_FAILED;

	if (start == MAP_FAILED)
		return false;
	anchor = mmap(NULL, LARGEST_PAGE_SIZE, PROT_NONE, MAP_SHARED, fd, 0);
	if (anchor == MAP_FAILED ||
	    mprotect(start, LARGEST_PAGE_SIZE, PROT_READ | PROT_WRITE) != 0) {
		munmap(start, size);
		return false;
	}
	madvise(start, size, MADV_DONTDUMP);
	madvise(anchor, LARGEST_PAGE_SIZE, MADV_DONTDUMP);
	bell = (uint32_t *) start;
	control = (struct spool_control *) (start + SPOOL_ALIGNMENT);
	return true;
}

int32_t extents_connect(const char *path)
{
	struct spool_welcome welcome = { 0 };
	uint64_t asked_ns = clock_ns();
	int fd = fetch_descriptor(path, &welcome);

	if (fd < 0) {
		debug_log("no collector answers at %s", path);
		return 0;
	}

	clock_agree(asked_ns, welcome.now_ns);

	bool mapped = welcome.magic == SPOOL_MAGIC && map_control(fd);

	close_own(fd);
	if (!mapped)
		debug_log("cannot map the spool, whose magic is %#x", welcome.magic);
	return mapped ? welcome.pid : 0;
}

const struct spool_control *extents_control(void)
{
	return control;
}

void collector_ring(void)
{
	if (EXCHANGE(*bell, BELL_RUNG) == BELL_SLEEPING)
		raw_syscall(SYS_futex, (long) bell, FUTEX_WAKE, 1, 0);
}

/* It counts waits, not time, so that a process which was stopped does not blame the collector. */
bool collector_await(const uint32_t *word, uint32_t value)
{
	const struct timespec beat = { 0, SPOOL_HEARTBEAT_MS * NS_PER_MS };
	uint32_t heartbeat = LOAD(control->heartbeat);

	if (EXCHANGE(last_heartbeat, heartbeat) != heartbeat)
		STORE(silent_waits, 0);
	if (LOAD(control->closed) || LOAD(silent_waits) >= SPOOL_PATIENCE_MS / SPOOL_HEARTBEAT_MS)
		return false;
	collector_ring();
	if (raw_syscall(SYS_futex, (long) word, FUTEX_WAIT, value, (long) &beat) == -ETIMEDOUT &&
	    FETCH_ADD(silent_waits, 1) + 1 == SPOOL_PATIENCE_MS / SPOOL_HEARTBEAT_MS)
		debug_log("the collector is silent; dropping what finds no room");
	return true;
}

/* So that a stray store of the program's cannot harm the claims of other processes. */
static bool set_control_writable(bool writable)
{
	return mprotect(control, sizeof(*control), writable ? PROT_READ | PROT_WRITE : PROT_READ) ==
	       0;
}

/* The lowest free one, which keeps the mapping in map_extent() short; or 0. */
static uint32_t take_free_extent(void)
{
	for (uint32_t index = 1; index < min_size(control->extent_count, SPOOL_EXTENTS_MAX);
	     index++) {
		uint32_t state = LOAD(control->claims[index].state);

		if (state == CLAIM_FREE &&
		    __atomic_compare_exchange_n(&control->claims[index].state, &state, CLAIM_TAKEN,
						false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
			return index;
	}
	return 0;
}

/* A length of 0 asks for a second mapping of the same file, which may be longer than the first. */
static uint8_t *map_extent(uint32_t index)
{
	size_t offset = index * SPOOL_EXTENT_SIZE;
	uint8_t *start = mremap(anchor, 0, offset + SPOOL_EXTENT_SIZE, MREMAP_MAYMOVE);

	if (start == MAP_FAILED)
		return NULL;
	munmap(start, offset);
	if (mprotect(start + offset, SPOOL_EXTENT_SIZE, PROT_READ | PROT_WRITE) == 0)
		return start + offset;
	munmap(start + offset, SPOOL_EXTENT_SIZE);
	return NULL;
}

struct extent extents_claim(void)
{
	struct extent extent = { 0, NULL };

	if (LOAD(control->closed) || !set_control_writable(true))
		return extent;
	extent.index = take_free_extent();
	extent.memory = extent.index ? map_extent(extent.index) : NULL;
	if (extent.memory)
		return extent;
	debug_log("cannot claim an extent of the spool");
	if (extent.index)
		STORE_RELEASE(control->claims[extent.index].state, CLAIM_FREE);
	FETCH_ADD(control->failed_claims, 1);
	set_control_writable(false);
	return extent;
}

void extents_publish(struct extent extent, struct spool_claim claim)
{
	uint32_t used = LOAD(control->extents_used);

	claim.state = CLAIM_TAKEN;
	control->claims[extent.index] = claim;
	while (used <= extent.index &&
	       !__atomic_compare_exchange_n(&control->extents_used, &used, extent.index + 1, false,
					    __ATOMIC_RELEASE, __ATOMIC_RELAXED))
		;
	/* Pairs with the collector's acquire of the state, before it reads the claim and the
	 * extent. */
	STORE_RELEASE(control->claims[extent.index].state, CLAIM_READY);
	set_control_writable(false);
}
