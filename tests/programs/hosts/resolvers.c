/* SPDX-License-Identifier: MIT */
/* Code that runs while the loader is still relocating. With LIBRARY, it has no main(). */
#include <fcntl.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int plug_main(void);

static int portable(void)
{
	return 7;
}

static int wrong(void)
{
	return 0;
}

/* As a resolver does that asks the kernel what the processor has. */
static int probe(void)
{
	int fd = open("/proc/cpuinfo", O_RDONLY);

	return close(fd) == 0 && syscall(SYS_getpid) > 0 && prctl(PR_GET_DUMPABLE) >= 0;
}

__attribute__((used)) static int (*resolve(void))(void)
{
	return probe() ? portable : wrong;
}

static int answer(void) __attribute__((ifunc("resolve")));

int plug_main(void)
{
	return answer();
}

#ifndef LIBRARY
static void before_libc(void)
{
	probe();
}

__attribute__((used, section(".preinit_array"))) static void (*early)(void) = before_libc;

int main(void)
{
	printf("%d\n", plug_main());
}
#endif
