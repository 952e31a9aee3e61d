/* SPDX-License-Identifier: MIT */
/*
 * Takes three kinds of delay out of LTTng's daemons, all of which hold up the traced program.
 * It is preloaded into a recording's private daemons, never into a shared one or a program.
 */
#include <fcntl.h>
#include <limits.h>
#include <time.h>
#include <unistd.h>

#define LONGEST_STEP_US 250
/* More than a daemon has open when it starts. */
#define EARLY_DESCRIPTORS 256

/*
 * Each daemon forks a worker, which closes every descriptor up to this limit, one by one. In a
 * container that can be a million, or a billion. The daemons ask for it nowhere else.
 */
long sysconf(int name)
{
	long value = __sysconf(name);

	return name == _SC_OPEN_MAX && value > EARLY_DESCRIPTORS ? EARLY_DESCRIPTORS : value;
}

/*
 * The daemon waits for its own threads by polling: in steps of 100 ms when it starts, and of 200 ms
 * whenever a traced process has ended, though the work takes well under a millisecond. Meanwhile no
 * other process gets its buffers. Every use of usleep() in the daemons is such a loop.
 */
int usleep(useconds_t microseconds)
{
	long step = microseconds < LONGEST_STEP_US ? microseconds : LONGEST_STEP_US;

	return nanosleep(&(struct timespec){ .tv_nsec = step * 1000 }, NULL);
}

/*
 * To stay out of the page cache, the daemon waits until each packet is on the disk, and then evicts
 * it. That ties a blocking program to the disk's latency, and the recorder reads the trace next.
 * Both calls are only advice, so the kernel's ordinary write-back takes their place.
 */
int sync_file_range(int fd, off64_t offset, off64_t length, unsigned int flags)
{
	(void) fd, (void) offset, (void) length, (void) flags;
	return 0;
}

int posix_fadvise64(int fd, off64_t offset, off64_t length, int advice)
{
	(void) fd, (void) offset, (void) length, (void) advice;
	return 0;
}

int posix_fadvise(int fd, off_t offset, off_t length, int advice)
{
	return posix_fadvise64(fd, offset, length, advice);
}
