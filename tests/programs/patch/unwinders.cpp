// SPDX-License-Identifier: MIT
// Throws through its own functions, with whichever unwinder it is linked to.
#include <cstdio>
#include <stdexcept>

struct Guard {
	~Guard()
	{
		puts("left");
	}
};

extern "C" __attribute__((noinline)) void descend(int depth)
{
	Guard guard;

	if (depth > 0)
		return descend(depth - 1);
	throw std::runtime_error("caught");
}

extern "C" __attribute__((noinline)) void pass_on(int depth)
{
	try {
		descend(depth);
	} catch (...) {
		puts("again");
		throw;
	}
}

int main(int argc, char **)
{
	try {
		pass_on(argc + 2);
	} catch (const std::exception &error) {
		puts(error.what());
	}
	return 0;
}
