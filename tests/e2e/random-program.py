#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""usage: random-program.py SEED. Prints a C program of calls, jumps, signals, threads and forks."""
import random
import sys

FUNCTIONS = 14

PRELUDE = r"""
#include "exact/truth.h"
#include <alloca.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>

typedef void function(const struct at *from, sigjmp_buf *escape);
struct errand { function *run; const struct at *from; sigjmp_buf *escape; pid_t creator; };
static __thread struct errand signalled;
static volatile int always = 1;

static void handler(int signal)
{
    struct errand errand = signalled;
    ENTER(errand.from);
    (void) signal;
    errand.run(&here, errand.escape);
    LEAVE();
}

static void *thread_main(void *data)
{
    struct errand *errand = data;
    BORN(errand->creator);
    ENTER(NULL);
    errand->run(&here, NULL);
    LEAVE();
    return NULL;
}

UNTRACED static void in_thread(function *run)
{
    struct errand errand = { run, NULL, NULL, gettid() };
    pthread_t thread;
    REQUIRE(!pthread_create(&thread, NULL, thread_main, &errand) && !pthread_join(thread, NULL));
}

UNTRACED static void in_child(function *run, const struct at *from)
{
    pid_t me = gettid(), child = fork();
    int status;
    if (child == 0) {
        BORN(me);
        run(from, NULL);
        _exit(0);
    }
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

UNTRACED static void f0(const struct at *from, sigjmp_buf *escape)
{
    (void) escape;
    leaf(from);
}
"""


def statement(rng, callee, may_set_jump):
    choices = [
        (30, f"{callee}(&here, escape);"),
        (8, "if (escape && always) siglongjmp(*escape, 1);"),
        (8, f"signalled = (struct errand){{ {callee}, &here, escape, 0 }}; raise(SIGUSR1);"),
        (4, f"in_thread({callee});"),
        (1, f"in_child({callee}, &here);"),
        (5, "big_leaf(&here);"),
    ]
    if may_set_jump:
        save = rng.randrange(2)
        size = rng.randrange(1, 9000)
        choices += [
            (20, f"{{ sigjmp_buf mine; if (!sigsetjmp(mine, {save})) {callee}(&here, &mine); }}"),
            (3, f"*(volatile char *) alloca(always * {size}) = 0;"),
        ]
    weights, texts = zip(*choices)
    return rng.choices(texts, weights)[0]


def main(seed):
    rng = random.Random(seed)
    print(PRELUDE)
    for index in range(1, FUNCTIONS):
        inlined = rng.random() < 0.4
        print(f"__attribute__((unused)) static {'inline' if inlined else 'NOINLINE'}")
        print(f"void f{index}(const struct at *from, sigjmp_buf *escape)\n{{")
        print(f"    ENTER(from);\n    FRAME({rng.choice([1, 1, 40, 700, 20000])});\n    (void) escape;")
        for _ in range(rng.randint(1, 3)):
            callee = f"f{rng.randrange(max(0, index - 4), index)}"
            print("    " + statement(rng, callee, not inlined))
        print("    LEAVE();\n}")
    print("int main(void)\n{\n    ENTER(NULL);")
    print("    sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = handler,"
          " .sa_flags = SA_NODEFER }, NULL);")
    for index in range(FUNCTIONS - 4, FUNCTIONS):
        print(f"    f{index}(&here, NULL);")
    print("    LEAVE();\n    return 0;\n}")


if __name__ == "__main__":
    main(int(sys.argv[1]))
