// SPDX-License-Identifier: MIT
// Starts a thread in each way that C++ has. Each takes the name of the function that it was given.
#include <functional>
#include <future>
#include <pthread.h>
#include <string>
#include <thread>
#include <vector>

static void call_me(const char *name)
{
	pthread_setname_np(pthread_self(), name);
}

static void reader()
{
	call_me("pool");
}

static void writer()
{
	call_me("pool");
}

static void with_arguments(std::string, void (*)(), int)
{
	call_me("with_arguments");
}

static void wrapped()
{
	call_me("wrapped");
}

static void deferred()
{
	call_me("deferred");
}

extern "C" void of_c(const char *)
{
	call_me("of_c");
}

static void *posix(void *)
{
	call_me("posix");
	return nullptr;
}

struct Server {
	void serve(int)
	{
		call_me("Server::serve");
	}

	virtual void poll()
	{
		call_me("Server::poll");
	}
};

struct Task {
	void operator()()
	{
		call_me("functor");
	}
};

int main()
{
	std::vector<std::thread> threads;
	Server server;
	pthread_t handle;

	for (int i = 0; i < 24; i++)
		threads.emplace_back(i % 2 ? reader : writer);
	threads.emplace_back(with_arguments, "text", reader, 1);
	threads.emplace_back(of_c, "text");
	threads.emplace_back(&Server::serve, &server, 1);
	threads.emplace_back(&Server::poll, &server);
	threads.emplace_back(Task());
	threads.emplace_back([] { call_me("lambda"); });
	threads.emplace_back(std::function<void()>(wrapped));
	std::async(std::launch::async, deferred).get();
	pthread_create(&handle, nullptr, posix, nullptr);
	pthread_join(handle, nullptr);
	for (auto &thread : threads)
		thread.join();
}
