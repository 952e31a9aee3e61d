/* SPDX-License-Identifier: MIT */
/*
 * The shadow stack against a model, on random programs: the trace has the program's calls, with
 * their callers, stacks, times and endings, and a state dump has its stack.
 *
 * SHADOW_SEED=N runs one seed, and SHADOW_SEEDS=N runs that many.
 */
#include "tests/unit/shadow/program.h"

#include <glib.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define SEEDS 20
/* A seed takes milliseconds. This only keeps a hang from lasting. */
#define SEED_LIMIT_S 30

static const struct scenario {
	const char *name;
	unsigned int features;
} scenarios[] = {
	{ "plain calls", 0 },
	{ "stacks that grow past the limit", DEEP },
	{ "jumps out of deep stacks", DEEP | JUMPS },
	{ "longjmp", JUMPS },
	{ "jumps that are not seen", UNSEEN_JUMPS },
	{ "exceptions", EXCEPTIONS },
	{ "coroutines", COROUTINES | JUMPS | EXCEPTIONS },
	{ "coroutines on unknown stacks", COROUTINES | UNSEEN_STACKS | JUMPS },
	{ "a depth filter", MAX_DEPTH | COROUTINES | JUMPS | EXCEPTIONS },
	{ "a duration filter", MIN_DURATION | COROUTINES | JUMPS | EXCEPTIONS },
	{ "handlers inside hooks", SIGNALS },
	{ "handlers on a signal stack", SIGNALS | SIGNAL_STACK },
	{ "handlers during exceptions", SIGNALS | SIGNAL_STACK | EXCEPTIONS },
	{ "handlers during switches", SIGNALS | COROUTINES },
	{ "handlers on a signal stack during switches", SIGNALS | SIGNAL_STACK | COROUTINES },
	{ "handlers that jump out", SIGNALS | JUMPS },
	{ "handlers that jump off a signal stack", SIGNALS | SIGNAL_STACK | JUMPS },
	{ "handlers that jump out during switches", SIGNALS | JUMPS | COROUTINES },
	{ "handlers under a duration filter", SIGNALS | JUMPS | MIN_DURATION },
	{ "all at once", SIGNALS | SIGNAL_STACK | JUMPS | COROUTINES | EXCEPTIONS },
};

/* A child gets these back, since cmocka's handlers would go on with the next test in it. */
static const int crashes[] = { SIGFPE, SIGILL, SIGSEGV, SIGBUS, SIGSYS };
static struct sigaction first_actions[G_N_ELEMENTS(crashes)];

static uint32_t setting(const char *name, uint32_t otherwise)
{
	const char *text = getenv(name);

	return text ? (uint32_t) strtoul(text, NULL, 10) : otherwise;
}

/* In a child, so that the library starts afresh, and a crash or a sanitizer's report has a seed. */
static void run_seed(const struct scenario *scenario, uint32_t seed)
{
	pid_t child = fork();
	int status;

	assert_true(child >= 0);
	if (child == 0) {
		for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++)
			sigaction(crashes[i], &first_actions[i], NULL);
		alarm(SEED_LIMIT_S);
		program_run(scenario->features, seed);
		_exit(0);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	if (status != 0)
		fail_msg("%s: SHADOW_SEED=%u ends with wait status %#x", scenario->name, seed,
			 status);
}

static void test_scenario(void **state)
{
	uint32_t first = setting("SHADOW_SEED", 0);
	uint32_t count = setting("SHADOW_SEEDS", getenv("SHADOW_SEED") ? 1 : SEEDS);

	for (uint32_t i = 0; i < count; i++)
		run_seed(*state, first + i);
}

int main(void)
{
	struct CMUnitTest tests[G_N_ELEMENTS(scenarios)];

	for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++)
		sigaction(crashes[i], NULL, &first_actions[i]);
	for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++)
		tests[i] = (struct CMUnitTest){ .name = scenarios[i].name,
						.test_func = test_scenario,
						.initial_state = (void *) &scenarios[i] };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
