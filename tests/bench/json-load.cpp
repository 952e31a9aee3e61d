/* SPDX-License-Identifier: MIT */
/* usage: json-load ROUNDS. Builds, prints and parses documents with nlohmann::json. */
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>

int main(int argc, char **argv)
try {
	size_t total = 0;

	for (int round = argc > 1 ? atoi(argv[1]) : 1; round > 0; round--) {
		nlohmann::json orders;

		for (int i = 0; i < 20; i++)
			orders.push_back({ { "id", i },
					   { "price", i * 1.25 },
					   { "tags", { "new", "boxed" } } });
		total += nlohmann::json::parse(orders.dump()).size();
	}
	printf("%zu\n", total);
	return 0;
} catch (const std::exception &) {
	return 1;
}
