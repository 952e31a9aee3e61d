#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Reads babeltrace2's text of direct events, and keeps stacks as Trace Compass does.

Fails if there is no call, or if an exit does not match the entry on its (procname, vtid) row.
Prints each row's name, its number of real calls and its number of frames left open.
"""
import collections
import re
import sys

EVENT = re.compile(
    r'cyg_profile:func_(entry|exit):.*vtid = (\d+).*procname = "([^"]*)".*'
    r"addr = (\w+), call_site = (\w+)"
)


def main():
    stacks, calls = collections.defaultdict(list), collections.Counter()
    for line in sys.stdin:
        match = EVENT.search(line)
        if not match:
            continue
        kind, tid, name, address, call_site = match.groups()
        stack = stacks[name, tid]
        if kind == "entry":
            stack.append(address)
            calls[name, tid] += call_site != "0x0"
        elif not stack or stack.pop() != address:
            sys.exit(f"an exit without its entry: {line}")
    if not stacks:
        sys.exit("there are no direct events")
    for row in sorted(stacks):
        print(row[0], calls[row], len(stacks[row]))


if __name__ == "__main__":
    main()
