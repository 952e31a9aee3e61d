/* SPDX-License-Identifier: MIT */
/* Detaches, drops every descriptor in one of several ways, and then fills files of its own. */
#include "truth.h"

#include <dirent.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#define FILES 40

/* Every open descriptor becomes the program's own file. */
static int take_over_descriptors(int *fds)
{
	DIR *directory = opendir("/proc/self/fd");
	int count = 0;

	REQUIRE(directory);
	for (struct dirent *entry; count < FILES && (entry = readdir(directory));)
		if (atoi(entry->d_name) > 2 && atoi(entry->d_name) != dirfd(directory))
			fds[count++] = atoi(entry->d_name);
	closedir(directory);

	int file = open("taken", O_RDWR | O_CREAT | O_TRUNC, 0600);

	for (int i = 0; i < count; i++)
		REQUIRE(dup2(file, fds[i]) == fds[i]);
	return count;
}

static void serve(const struct at *from, const char *how)
{
	ENTER(from);
	int fds[2 * FILES], count = 0;
	struct stat status;

	if (strcmp(how, "close") == 0)
		for (int fd = 3; fd < 4096; fd++)
			close(fd);
	else if (strcmp(how, "closefrom") == 0)
		closefrom(3);
	else if (strcmp(how, "close_range") == 0)
		REQUIRE(close_range(3, ~0u, 0) == 0);
	else if (strcmp(how, "syscall") == 0)
		REQUIRE(syscall(SYS_close_range, 3, ~0u, 0) == 0);
	else
		count = take_over_descriptors(fds);
	for (int i = 0; i < FILES; i++)
		fds[count++] = open("own", O_RDWR | O_CREAT | O_APPEND, 0600);
	REQUIRE(strcmp(how, "dup2") == 0 || fds[0] == 3);
	for (int i = 0; i < 20000; i++)
		leaf(&here);
	for (int i = 0; i < count; i++)
		REQUIRE(fstat(fds[i], &status) == 0 && S_ISREG(status.st_mode) &&
			status.st_size == 0 && close(fds[i]) == 0);
	puts("my files are untouched");
	LEAVE();
}

int main(int argc, char **argv)
{
	ENTER(NULL);
	pid_t parent = gettid();

	REQUIRE(argc == 2 && daemon(1, 1) == 0);
	BORN(parent);
	serve(&here, argv[1]);
	LEAVE();
	return 0;
}
