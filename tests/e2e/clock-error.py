#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""usage: clock-error.py THREADLINE TRACE, for a recording of programs/clock-probe.c.

Prints the number of probes; the farthest, in ns, that a packed time lies outside the LTTng events
around it; and the median distance between those two events.
"""
import json
import statistics
import subprocess
import sys


def lines_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True,
                          timeout=120).stdout.splitlines()


def main(threadline, trace):
    events = [(int(line[1:line.index("]")]), line)
              for line in lines_of("babeltrace2", "--clock-cycles", "--names=none", trace)]
    # Time 0 is the first event's last field, `time`, which its timestamp lags by microseconds.
    origin = int(events[0][1].rstrip(" }").split()[-1])
    before, after = ([clock - origin for clock, line in events if f'"{word}"' in line]
                     for word in ("before", "after"))
    calls = map(json.loads, lines_of(threadline, "replay", "--json", "--function=probe", trace))
    probes = [call["start_ns"] for call in calls if call.get("function") == "probe"]
    if not probes or not len(probes) == len(before) == len(after):
        sys.exit(f"{len(probes)} probes between {len(before)} and {len(after)} events")
    print(len(probes), max(max(b - p, p - a, 0) for b, p, a in zip(before, probes, after)),
          int(statistics.median(a - b for b, a in zip(before, after))))


if __name__ == "__main__":
    main(*sys.argv[1:])
