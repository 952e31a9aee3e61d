/* SPDX-License-Identifier: MIT */
/* What the programs of the collector's tests share. Those tests count the calls of step(). */
#pragma once

#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define UNTRACED __attribute__((no_instrument_function, unused))
#define TRACED __attribute__((noinline, unused))
#define REQUIRE(condition) ((condition) ? (void) 0 : give_up(#condition))

#define FILE_POLL_US 10000
#define FILE_LIMIT_US 120000000

UNTRACED __attribute__((noreturn)) static void give_up(const char *condition)
{
	perror(condition);
	_exit(99);
}

TRACED static void step(void)
{
}

UNTRACED static void make_steps(long count)
{
	while (count-- > 0)
		step();
}

UNTRACED static long number(const char *text)
{
	return strtol(text, NULL, 10);
}

UNTRACED static void create_file(const char *name)
{
	REQUIRE(close(creat(name, 0644)) == 0);
}

UNTRACED static void await_file(const char *name)
{
	for (long waited_us = 0; access(name, F_OK) != 0; waited_us += FILE_POLL_US) {
		REQUIRE(waited_us < FILE_LIMIT_US);
		usleep(FILE_POLL_US);
	}
}

UNTRACED static pid_t must_fork(void)
{
	pid_t child = fork();

	REQUIRE(child >= 0);
	return child;
}

/* The child, or with -1 any child, must exit with 0. */
UNTRACED static void reap(pid_t child)
{
	int status;

	REQUIRE(waitpid(child, &status, 0) > 0 && status == 0);
}
