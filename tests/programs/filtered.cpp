/* SPDX-License-Identifier: MIT */
/* Known calls for the filters. usage: filtered [crash | PLUGIN] */
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <dlfcn.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

static std::jmp_buf escape;

namespace shop
{
template <typename T> NOINLINE T price(T item)
{
	return item + 1;
}

struct Till {
	int total = 0;

	NOINLINE void add(int item)
	{
		total += price(item);
	}
};
} // namespace shop

extern "C" {

NOINLINE static void rest(void)
{
	usleep(120000);
}

NOINLINE static void give_up(void)
{
	std::longjmp(escape, 1);
}

NOINLINE static void customer(shop::Till *till, int items)
{
	for (int i = 0; i < items; i++)
		till->add(i);
}

NOINLINE static void slow_day(shop::Till *till)
{
	customer(till, 3000);
	rest();
	if (!setjmp(escape))
		give_up();
	customer(till, 3000);
}

NOINLINE static void crash(void)
{
	raise(SIGKILL);
}
}

int main(int argc, char **argv)
{
	shop::Till till;

	customer(&till, 10);
	slow_day(&till);
	if (argc > 1 && strcmp(argv[1], "crash") == 0)
		crash();
	return argc > 1 && !dlopen(argv[1], RTLD_NOW);
}
