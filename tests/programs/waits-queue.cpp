/* SPDX-License-Identifier: MIT */
/*
 * Producers and consumers on one short queue, which lives on the heap. It prints how many items
 * arrived, and their sum. The argument is the number of items for each producer.
 */
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <pthread.h>
#include <thread>
#include <vector>

constexpr int PAIRS = 4, SLOTS = 2;

class Queue
{
public:
	__attribute__((noinline)) void push(long item)
	{
		std::unique_lock<std::mutex> guard(lock);

		while (size == SLOTS)
			not_full.wait(guard);
		items[size++] = item;
		not_empty.notify_one();
	}

	__attribute__((noinline)) long pop()
	{
		std::unique_lock<std::mutex> guard(lock);

		while (size == 0)
			not_empty.wait_for(guard, std::chrono::seconds(60));
		not_full.notify_one();
		return items[--size];
	}

private:
	std::mutex lock;
	std::condition_variable not_full, not_empty;
	long items[SLOTS] = {};
	int size = 0;
};

int main(int argc, char **argv)
{
	const long each = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 0;
	const auto queue = std::make_unique<Queue>();
	std::vector<std::thread> threads;
	long sums[PAIRS] = {}, total = 0;

	for (long &sum : sums) {
		threads.emplace_back([&] {
			pthread_setname_np(pthread_self(), "producer");
			for (long i = 1; i <= each; i++)
				queue->push(i);
		});
		threads.emplace_back([&] {
			pthread_setname_np(pthread_self(), "consumer");
			for (long i = 1; i <= each; i++)
				sum += queue->pop();
		});
	}
	for (std::thread &thread : threads)
		thread.join();
	for (long sum : sums)
		total += sum;
	std::printf("%ld items, sum %ld\n", PAIRS * each, total);
	return 0;
}
