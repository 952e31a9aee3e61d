# SPDX-License-Identifier: MIT
"""usage: check-durations.py MIN_NS STATED_JSON REPLAY_JSON, for a recording of programs/timed.c.

Fails unless the recording has the calls that took MIN_NS or more, each once and with its true
duration, and no others.
"""
import json
import sys

# What turning the cycle counter into nanoseconds may add to a duration, or take from it.
CLOCK_ERROR_NS = 100000


def read(path):
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def fits(kept, stated):
    return ((kept["depth"], kept["function"]) == (stated["depth"], stated["function"]) and
            stated["least_ns"] - CLOCK_ERROR_NS <= kept["duration_ns"]
            <= stated["most_ns"] + CLOCK_ERROR_NS)


def main(min_ns, stated_calls, kept_calls):
    if not kept_calls:
        sys.exit("no call was kept")
    # The program states a call when it has ended, and so a caller after its callees.
    kept_calls.sort(key=lambda call: (call["start_ns"] + call["duration_ns"], -call["depth"]))
    for stated in stated_calls:
        if stated["most_ns"] < min_ns - CLOCK_ERROR_NS:
            continue
        if kept_calls and fits(kept_calls[0], stated):
            del kept_calls[0]
        elif stated["least_ns"] >= min_ns + CLOCK_ERROR_NS:
            sys.exit(f"expected {stated}, but the next call kept is {kept_calls[:1]}")
    if kept_calls:
        sys.exit(f"kept, but not that long: {kept_calls[0]}")


if __name__ == "__main__":
    main(int(sys.argv[1]), read(sys.argv[2]), read(sys.argv[3]))
