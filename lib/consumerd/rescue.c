/* SPDX-License-Identifier: MIT */
/*
 * A thread that is killed inside a tracepoint never commits its event. LTTng then delivers neither
 * that sub-buffer nor any later one of the ring. This saves what they hold, at the last moment:
 * when the consumer daemon unmaps the ring. cli/session/lttng/rescue.c puts it into the recording.
 */
#include "lib/consumerd/ring.h"
#include "lib/format/packet.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

struct rescue {
	const char *directory;
	char path[PATH_MAX];
	int fd; /* -1 until there is something to tell */
	bool partial;
};

/* The file bears the mark of a loss until it is known to be whole. */
static bool open_file(struct rescue *rescue)
{
	if (rescue->fd >= 0)
		return true;
	snprintf(rescue->path, sizeof(rescue->path), "%s/XXXXXX" RESCUE_PARTIAL_SUFFIX,
		 rescue->directory);
	rescue->fd = mkostemps(rescue->path, strlen(RESCUE_PARTIAL_SUFFIX), O_CLOEXEC);
	return rescue->fd >= 0;
}

static void close_file(struct rescue *rescue)
{
	char whole[PATH_MAX];

	if (rescue->partial)
		open_file(rescue);
	if (rescue->fd < 0)
		return;
	close(rescue->fd);
	snprintf(whole, sizeof(whole), "%.*s",
		 (int) (strlen(rescue->path) - strlen(RESCUE_PARTIAL_SUFFIX)), rescue->path);
	if (!rescue->partial)
		rename(rescue->path, whole);
}

static bool save_packet(struct rescue *rescue, const struct subbuffer *subbuffer)
{
	struct packet_header header;

	if (subbuffer->whole <= PACKET_HEADER_SIZE)
		return true;
	memcpy(&header, subbuffer->data, PACKET_HEADER_SIZE);
	/* A ring of metadata has no writer but the daemon. */
	if (header.magic != PACKET_MAGIC)
		return true;
	header.content_bits = header.packet_bits = 8 * subbuffer->whole;

	const struct iovec parts[] = {
		{ &header, PACKET_HEADER_SIZE },
		{ (void *) (subbuffer->data + PACKET_HEADER_SIZE),
		  subbuffer->whole - PACKET_HEADER_SIZE },
	};

	return open_file(rescue) && writev(rescue->fd, parts, 2) == (ssize_t) subbuffer->whole;
}

/* One loss that could not be told makes the daemon no witness, for good. */
static void bear_witness(const char *directory, bool told)
{
	static atomic_bool discredited;
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/" RESCUE_WITNESS, directory);
	if (told)
		mknod(path, S_IFREG | 0600, 0);
	else
		discredited = true;
	if (discredited)
		unlink(path);
}

static void rescue_ring(const struct ring *ring, const char *directory)
{
	struct rescue rescue = { .directory = directory, .fd = -1 };
	struct subbuffer subbuffer;
	bool sound = true;

	for (unsigned long at = ring->consumed; sound && (long) (ring->produced - at) > 0;
	     at += ring->subbuffer_size) {
		sound = ring_subbuffer(ring, at, &subbuffer);
		/* A snapshot takes the finished ones, and leaves them in the ring. */
		if (sound && !(ring->overwrites && subbuffer.finished))
			sound = save_packet(&rescue, &subbuffer);
		rescue.partial |= !sound || subbuffer.stranded;
	}
	close_file(&rescue);
	bear_witness(directory, !rescue.partial || rescue.fd >= 0);
}

int munmap(void *address, size_t size)
{
	const char *directory = getenv(RESCUE_VARIABLE);
	int saved_errno = errno;
	struct iovec probe = { address, 1 };
	struct ring ring;
	char byte;

	/* Other mappings may be unreadable, which the kernel tells us without a fault. */
	if (directory &&
	    process_vm_readv(getpid(), &(struct iovec){ &byte, 1 }, 1, &probe, 1, 0) == 1 &&
	    ring_init(&ring, address, size))
		rescue_ring(&ring, directory);
	errno = saved_errno;
	return (int) syscall(SYS_munmap, address, size);
}
