#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Compares a recording with what its program stated through programs/exact/truth.h.

usage: check-truth.py TRUTH_LOG REPLAY_JSON TREE_JSON
Functions that state nothing, such as those of the C++ library, are left out of the stacks.
"""
import collections
import json
import re
import struct
import sys


def read_truth(path):
    with open(path, "rb") as log:
        (size,) = struct.unpack("Q", log.read(8))
        lines = log.read(size).decode().split("\n")
    calls, returns, creators = collections.Counter(), collections.Counter(), {}
    for kind, tid, *rest in (line.split() for line in lines if line.strip("\0")):
        if kind == "T":
            creators[int(tid)] = int(rest[0]) or None
        elif kind == "C":
            calls[int(tid), tuple(rest)] += 1
        else:
            returns[tuple(rest)] += 1
    return calls, returns, creators


def read_calls(path, known):
    """Yields each call of a known function with its stack of known functions."""
    stacks = collections.defaultdict(list)
    with open(path, encoding="utf-8") as lines:
        calls = [call for call in map(json.loads, lines) if "depth" in call]
    # A coroutine's calls are spread over the threads that ran it.
    for call in sorted(calls, key=lambda call: call["start_ns"] if call["stack"] else -1):
        name = call["function"].split("(")[0]
        if re.search(r"^\?\?$|0x[0-9a-f]+$", name):
            sys.exit(f"a function has no name: {call}")
        stack = stacks[(call["pid"], call["stack"]) if call["stack"] else call["thread"]]
        if call["depth"] > len(stack):
            sys.exit(f"a call has no caller: {call}")
        stack[call["depth"]:] = [name]
        if name in known:
            yield call, tuple(frame for frame in stack if frame in known)


def compare(what, stated, traced):
    problems = [key for key in stated.keys() | traced.keys() if stated[key] != traced[key]]
    for key in sorted(problems)[:10]:
        print(f"{what} {key}: the program states {stated[key]}, the trace has {traced[key]}")
    return not problems


def check_calls(calls, returns, replay):
    paths = {path for _, path in calls}
    known = {name for path in paths for name in path} - {"*"}
    floating = {path[1] for path in paths if path[0] == "*"}
    traced_calls, traced_returns = collections.Counter(), collections.Counter()
    for call, path in read_calls(replay, known):
        # Below a function that may be called from anywhere, any stack will do that is real.
        start = max((i for i, name in enumerate(path) if name in floating), default=None)
        if start is not None:
            if start and path[:start] not in paths and not floating & set(path[:start]):
                sys.exit(f"a stack that never existed: {path}")
            path = ("*",) + path[start:]
        if call["end"] == "gap":
            sys.exit(f"a call ends in a gap: {call}")
        if call["inherited"] and path not in paths:
            sys.exit(f"an inherited stack that never existed: {path}")
        traced_calls[call["tid"], path] += not call["inherited"]
        traced_returns[path] += call["end"] == "return"
    return compare("calls", calls, traced_calls) & compare("returns", returns, traced_returns)


def check_creators(creators, tree):
    with open(tree, encoding="utf-8") as file:
        threads = json.load(file)["threads"]
    tids = {thread["id"]: thread["tid"] for thread in threads}
    found = {t["tid"]: (t["ptid"], tids.get(t["parent"])) for t in threads}
    wrong = {tid for tid, creator in creators.items() if found.get(tid) != (creator, creator)}
    for tid in wrong:
        print(f"thread {tid} was created by {creators[tid]}; the trace says {found.get(tid)}")
    if len(found) != len(threads):
        print("a thread is listed twice")
    return not wrong and len(found) == len(threads)


def main(truth, replay, tree):
    calls, returns, creators = read_truth(truth)
    if not calls:
        sys.exit("the program stated no calls")
    sys.exit(not (check_calls(calls, returns, replay) & check_creators(creators, tree)))


if __name__ == "__main__":
    main(*sys.argv[1:])
