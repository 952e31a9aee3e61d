/* SPDX-License-Identifier: MIT */
/* A C++ plugin that throws and catches, also in a thread that its constructor waits for. */
#include <thread>

extern "C" int rethrow()
{
	try {
		try {
			throw 7;
		} catch (...) {
			throw;
		}
	} catch (int number) {
		return number;
	}
}

__attribute__((constructor)) static void begin()
{
	std::thread(rethrow).join();
}
