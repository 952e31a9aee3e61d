/* SPDX-License-Identifier: MIT */
/* Writes the log. The file is open only for each line, so the program never finds a descriptor. */
#include "lib/preload/base/debug.h"

#include "lib/preload/base/arch.h"
#include "lib/preload/base/config.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/syscall.h>

#define LINE_MAX_SIZE 512

THREAD_LOCAL struct debug_state debug_state;

__attribute__((format(printf, 2, 0))) static void write_line(long fd, const char *format,
							     va_list arguments)
{
	char line[LINE_MAX_SIZE];
	size_t length = (size_t) snprintf(
		line, sizeof(line), "threadline %ld/%ld: ", raw_syscall(SYS_getpid, 0, 0, 0, 0),
		raw_syscall(SYS_gettid, 0, 0, 0, 0));

	length += (size_t) vsnprintf(line + length, sizeof(line) - length, format, arguments);
	length = min_size(length, sizeof(line) - 1);
	/* A line may quote a path or a name of the program's, and is read in a terminal. */
	for (size_t i = 0; i < length; i++)
		if (line[i] < ' ' || line[i] > '~')
			line[i] = '?';
	line[length] = '\n';
	raw_syscall(SYS_write, fd, (long) line, (long) length + 1, 0);
}

void debug_log(const char *format, ...)
{
	if (!config.log)
		return;

	long fd = raw_syscall(SYS_openat, AT_FDCWD, (long) config.log,
			      O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK,
			      0666);
	int saved_errno = errno;
	va_list arguments;

	if (fd < 0)
		return;
	va_start(arguments, format);
	write_line(fd, format, arguments);
	va_end(arguments);
	raw_syscall(SYS_close, fd, 0, 0, 0);
	errno = saved_errno;
}

__attribute__((format(printf, 1, 2))) static void complain(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	write_line(2, format, arguments);
	va_end(arguments);
}

void debug_fail(const char *file, int line, const char *condition)
{
	complain("%s:%d: assertion failed: %s", file, line, condition);
	__builtin_trap();
}
