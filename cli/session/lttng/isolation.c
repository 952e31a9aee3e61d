/* SPDX-License-Identifier: MIT */
/* Keeps a private session daemon apart from the others, by variables or a mount namespace. */
#include "cli/session/lttng/isolation.h"

#include "cli/os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sched.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define FUTEX_FILE "/dev/shm/" APPLICATION_FUTEX
#define RUN_DIRECTORY_VARIABLE "LTTNG_RUNDIR"
/* Where a daemon has its socket and its futex for applications. */
#define CONTROL_PATH_VARIABLE "LTTNG_UST_CTL_PATH"

static bool overwrite(const char *path, const void *data, size_t size)
{
	int fd = open(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	bool written = fd >= 0 && write(fd, data, size) == (ssize_t) size;

	close_descriptor(&fd);
	return written;
}

static bool map_to_itself(const char *path, unsigned int id)
{
	g_autofree char *line = g_strdup_printf("%u %u 1", id, id);

	return overwrite(path, line, strlen(line));
}

static bool enter_namespace(void)
{
	uid_t uid = getuid();
	gid_t gid = getgid();

	if (uid != 0 &&
	    (unshare(CLONE_NEWUSER) != 0 || !overwrite("/proc/self/setgroups", "deny", 4) ||
	     !map_to_itself("/proc/self/uid_map", uid) ||
	     !map_to_itself("/proc/self/gid_map", gid)))
		return false;
	/* As a slave, it passes none of its mounts back to the system. */
	return unshare(CLONE_NEWNS) == 0 && mount("none", "/", NULL, MS_REC | MS_SLAVE, NULL) == 0;
}

static bool make_mount_point(void)
{
	return mkdir(SYSTEM_RUN_DIRECTORY, 0755) == 0 || errno == EEXIST;
}

bool isolation_available(void)
{
	if (LTTNG_HAS_PATH_VARIABLES)
		return true;

	pid_t child = fork();
	int status;

	if (child == 0)
		_exit(enter_namespace() && (getuid() != 0 || make_mount_point()) ? 0 : 1);
	return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

void isolation_forget_inherited(void)
{
	g_unsetenv(RUN_DIRECTORY_VARIABLE);
	g_unsetenv(CONTROL_PATH_VARIABLE);
	g_unsetenv(APPLICATION_PATH_VARIABLE);
}

bool isolation_enter_as_client(const char *home)
{
	g_autofree char *own = g_build_filename(home, HOME_RUN_DIRECTORY, NULL);

	if (LTTNG_HAS_PATH_VARIABLES)
		return g_setenv(RUN_DIRECTORY_VARIABLE, own, true) &&
		       g_setenv(CONTROL_PATH_VARIABLE, own, true);
	return getuid() != 0 ||
	       (enter_namespace() && mount(own, SYSTEM_RUN_DIRECTORY, NULL, MS_BIND, NULL) == 0);
}

static char *user_futex_path(void)
{
	return g_strdup_printf(FUTEX_FILE "-%u", getuid());
}

static char *daemon_futex_path(void)
{
	return getuid() == 0 ? g_strdup(FUTEX_FILE) : user_futex_path();
}

/* A file of zeros says that no daemon runs. */
static void create_futex_file(const char *path, mode_t mode)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd >= 0 && ftruncate(fd, sysconf(_SC_PAGESIZE)) == 0)
		fchmod(fd, mode);
	close_descriptor(&fd);
}

void isolation_create_futexes(void)
{
	g_autofree char *own = user_futex_path();

	/* Every application must read root's. Root's daemon makes itself the owner. */
	create_futex_file(FUTEX_FILE, getuid() == 0 ? 0644 : 0666);
	create_futex_file(own, 0600);
}

/*
 * An application that is woken and then finds no daemon sleeps for 5 s before its next attempt,
 * which would hold up a later attach.
 */
static void hide_futex(const char *home)
{
	g_autofree char *shared = daemon_futex_path();
	g_autofree char *own = g_build_filename(home, "futex", NULL);
	struct stat status;

	create_futex_file(own, 0600);
	if (lstat(shared, &status) == 0 && S_ISREG(status.st_mode))
		mount(own, shared, NULL, MS_BIND, NULL);
}

bool isolation_enter_as_daemon(const char *home)
{
	if (LTTNG_HAS_PATH_VARIABLES)
		return isolation_enter_as_client(home);
	if (getuid() == 0 ? !isolation_enter_as_client(home) : !enter_namespace())
		return false;
	/* For a member of the tracing group, a daemon that can see root's refuses to start. */
	if (getuid() != 0)
		mount("none", SYSTEM_RUN_DIRECTORY, "tmpfs", MS_RDONLY, NULL);
	hide_futex(home);
	return true;
}

void isolation_reset_futex(void)
{
	g_autofree char *path = daemon_futex_path();

	overwrite(path, &(int32_t){ 0 }, sizeof(int32_t));
}
