/* SPDX-License-Identifier: MIT */
/*
 * LTTng holds sockets, pipes and shared memory by number. If the program closed one and the number
 * came round again, LTTng would write into the program's file. So we move its descriptors high up,
 * which also leaves the program the numbers that it would have had; to the program's close calls
 * they do not exist; and if the program asks dup2() for that very number, it gets it, and we
 * translate LTTng's calls from then on.
 */
#include "lib/preload/output/lttng/descriptors.h"

#include "lib/preload/output/lttng/lttng.h"
#include "lib/preload/state/process.h"
#include "lib/preload/state/shield.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <lttng/urcu/urcu-ust.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Exported by liblttng-ust-common for its own descriptor helper, but in no installed header. */
EXPORT int lttng_ust_add_fd_to_tracker(int fd);
EXPORT void lttng_ust_delete_fd_from_tracker(int fd);
void lttng_ust_lock_fd_tracker(void);
void lttng_ust_unlock_fd_tracker(void);
int lttng_ust_safe_close_fd(int fd, int (*close_function)(int fd));

/* A higher number would make the kernel's table, which fork copies, needlessly large. */
#define PREFERRED_LIMIT 1024
#define OWNED_MAX (1 << 20)
#define ALIASES_MAX 256

/* All written under LTTng's descriptor lock. */
static uint64_t owned[OWNED_MAX / 64];
static int highest_owned = -1;
static int first_high;
static struct alias {
	int known_as; /* the number that LTTng still uses; 0 if the entry is free */
	int fd;
} aliases[ALIASES_MAX];
static bool any_alias;

static bool is_owned(int fd)
{
	return fd >= 0 && fd < OWNED_MAX && LOAD(owned[fd / 64]) >> fd % 64 & 1;
}

static void set_owned(int fd, bool is_lttngs)
{
	if (fd < 0 || fd >= OWNED_MAX)
		return;

	uint64_t bit = UINT64_C(1) << fd % 64;

	STORE(owned[fd / 64], is_lttngs ? owned[fd / 64] | bit : owned[fd / 64] & ~bit);
	if (is_lttngs && fd > highest_owned)
		STORE(highest_owned, fd);
}

static struct alias *find_alias(int known_as)
{
	for (size_t i = 0; i < ALIASES_MAX; i++)
		if (LOAD_ACQUIRE(aliases[i].known_as) == known_as)
			return &aliases[i];
	return NULL;
}

static int translate(int fd)
{
	const struct alias *alias = LOAD(any_alias) && fd > 0 ? find_alias(fd) : NULL;

	return alias ? LOAD(alias->fd) : fd;
}

void descriptors_init(void)
{
	struct rlimit limit = { PREFERRED_LIMIT, PREFERRED_LIMIT };

	getrlimit(RLIMIT_NOFILE, &limit);
	first_high = (int) min_size(limit.rlim_cur, PREFERRED_LIMIT) / 8 * 7;

	/* Growing the table takes milliseconds once threads share it. */
	int any = open("/", O_PATH | O_CLOEXEC);

	REAL(close)(fcntl(any, F_DUPFD_CLOEXEC, first_high));
	REAL(close)(any);
}

/* -1 if no high number is free. */
static int duplicate_high(int fd)
{
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, first_high);

	while (copy >= 0 && translate(copy) != copy) {
		REAL(close)(copy);
		copy = fcntl(fd, F_DUPFD_CLOEXEC, copy + 1);
	}
	return copy;
}

int lttng_ust_add_fd_to_tracker(int fd)
{
	int copy = first_high ? duplicate_high(fd) : -1;

	if (copy >= 0) {
		REAL(close)(fd);
		fd = copy;
	}
	fd = NEXT(lttng_ust_add_fd_to_tracker)(fd);
	set_owned(fd, true);
	return fd;
}

void lttng_ust_delete_fd_from_tracker(int known_as)
{
	int fd = translate(known_as);

	if (fd != known_as)
		STORE(find_alias(known_as)->known_as, 0);
	set_owned(fd, false);
	NEXT(lttng_ust_delete_fd_from_tracker)(fd);
}

/* LTTng's function refuses with EBADF, unless it is LTTng that closes. */
EXPORT int close(int fd)
{
	if (unlikely(!is_relocated))
		return (int) unrelocated_syscall(SYS_close, fd, 0, 0, 0, 0, 0);
	return is_owned(fd) ? lttng_ust_safe_close_fd(fd, REAL(close)) : REAL(close)(fd);
}

static int close_span(unsigned int first, unsigned int last, int flags, bool must_succeed)
{
	int result = NEXT(close_range)(first, last, flags);

	if (result == 0 || !must_succeed)
		return result;
	for (long limit = sysconf(_SC_OPEN_MAX); first <= last && first < limit; first++)
		REAL(close)((int) first);
	return 0;
}

static int close_around_ours(unsigned int first, unsigned int last, int flags, bool must_succeed)
{
	int result = 0;

	if (first > last || flags & CLOSE_RANGE_CLOEXEC)
		return NEXT(close_range)(first, last, flags);
	for (unsigned int fd = first; result == 0 && fd <= last && (long) fd <= LOAD(highest_owned);
	     fd++) {
		if (!is_owned((int) fd))
			continue;
		if (fd > first)
			result = close_span(first, fd - 1, flags, must_succeed);
		first = fd + 1;
	}
	return result == 0 && first <= last ? close_span(first, last, flags, must_succeed) : result;
}

EXPORT int close_range(unsigned int first, unsigned int last, int flags)
{
	return close_around_ours(first, last, flags, false);
}

EXPORT void closefrom(int first)
{
	close_around_ours(first > 0 ? (unsigned int) first : 0, UINT_MAX, 0, true);
}

static long close_by_number(long number, long fd)
{
	(void) number;
	return close((int) fd);
}

static long close_range_by_number(long number, long first, long last, long flags)
{
	(void) number;
	return close_around_ours((unsigned int) first, (unsigned int) last, (int) flags, false);
}

/* The C half of a trampoline. Programs older than libc's close_range() call it this way. */
void *before_syscall(long number, long fd);

void *before_syscall(long number, long fd)
{
	if (unlikely(!is_relocated))
		return (void *) unrelocated_syscall;
	if (number == SYS_close && is_owned((int) fd))
		return (void *) close_by_number;
	return number == SYS_close_range ? (void *) close_range_by_number
					 : next_address(NEXT_syscall);
}

/* What LTTng does with a descriptor after it has set it up. */

static ssize_t aliased_write(int fd, const void *data, size_t size)
{
	return write(translate(fd), data, size);
}

static ssize_t aliased_sendmsg(int fd, const struct msghdr *message, int flags)
{
	return sendmsg(translate(fd), message, flags);
}

static ssize_t aliased_recvmsg(int fd, struct msghdr *message, int flags)
{
	return recvmsg(translate(fd), message, flags);
}

static int aliased_shutdown(int fd, int how)
{
	return shutdown(translate(fd), how);
}

static int aliased_close(int fd)
{
	return close(translate(fd));
}

static void redirect_lttng(void)
{
	if (LOAD(any_alias))
		return;
	elf_redirect(lttng_library(), "write", aliased_write);
	elf_redirect(lttng_library(), "sendmsg", aliased_sendmsg);
	elf_redirect(lttng_library(), "recvmsg", aliased_recvmsg);
	elf_redirect(lttng_library(), "shutdown", aliased_shutdown);
	elf_redirect(lttng_library(), "close", aliased_close);
	STORE(any_alias, true);
}

static struct alias *alias_for(int fd)
{
	for (size_t i = 0; i < ALIASES_MAX; i++)
		if (aliases[i].known_as && aliases[i].fd == fd)
			return &aliases[i];
	return find_alias(0);
}

static void vacate(void *data)
{
	int fd = *(int *) data;

	redirect_lttng();
	lttng_ust_lock_fd_tracker();

	struct alias *alias = is_owned(fd) ? alias_for(fd) : NULL;
	int copy = alias ? duplicate_high(fd) : -1;

	if (copy >= 0) {
		set_owned(NEXT(lttng_ust_add_fd_to_tracker)(copy), true);
		STORE(alias->fd, copy);
		if (!alias->known_as)
			STORE_RELEASE(alias->known_as, fd);
		set_owned(fd, false);
		NEXT(lttng_ust_delete_fd_from_tracker)(fd);
	}
	lttng_ust_unlock_fd_tracker();
	/* A tracepoint may have the old number in hand. */
	if (!lttng_ust_urcu_read_ongoing())
		lttng_ust_urcu_synchronize_rcu();
}

/* False, with errno set, if LTTng's descriptor has nowhere to go. */
static bool make_way(int fd)
{
	if (!is_owned(fd) || own_gate == &gate_inert)
		return true;
	/* A vfork child has descriptors of its own, but shares our memory with its parent. */
	if (process_mode_mask() && getpid() != process_facts()->pid)
		return true;
	shielded(vacate, &fd);
	if (!is_owned(fd))
		return true;
	errno = EMFILE;
	return false;
}

EXPORT int dup2(int from, int to)
{
	return from == to || make_way(to) ? NEXT(dup2)(from, to) : -1;
}

EXPORT int dup3(int from, int to, int flags)
{
	return from == to || make_way(to) ? NEXT(dup3)(from, to, flags) : -1;
}
