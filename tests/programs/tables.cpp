// SPDX-License-Identifier: MIT
// Functions whose names have types and tags in them, in a program that needs no C++ library.
#include <stdio.h>
#include <unistd.h>

namespace store
{
template <class Key> struct Table {
	bool find(Key key)
	{
		usleep(2000);
		return key == Key();
	}
};
} // namespace store

[[gnu::abi_tag("v2")]] int label(int number)
{
	return number;
}

int main()
{
	puts("started");
	fflush(stdout);
	store::Table<int>().find(1);
	store::Table<long>().find(2);
	store::Table<long>().find(3);
	return label(0);
}
