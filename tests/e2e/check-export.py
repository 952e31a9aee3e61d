#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Reads an export with other people's tools, fails on what a viewer would get wrong, and prints
what the viewer would show as JSON.

    check-export.py flame-chart|control-flow DIRECTORY
    check-export.py chrome FILE
"""
import collections
import decimal
import functools
import json
import re
import subprocess
import sys


def require(condition, *details):
    if not condition:
        sys.exit("check-export: " + " ".join(map(str, details)))


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()


def events_of(trace):
    """Clock value, name and fields of each event, as babeltrace2 sees them."""
    for line in output_of("babeltrace2", "--clock-cycles", "--no-delta", "--fields=loglevel", trace):
        clock, name, rest = re.match(r"\[(\d+)\] (.+?): (\{.*)", line).groups()
        pairs = re.findall(r'(\w+) = ("(?:[^"\\]|\\.)*"|[-\w.]+)', rest)
        yield int(clock), name, {key: value.strip('"') for key, value in pairs}


@functools.cache
def names_in(path):
    """Trace Compass takes a line of nm with a "FILE:LINE" for the truth, else it asks addr2line."""
    lines = output_of("nm", "-l", "-C", path)
    for line in lines:
        require(not re.match(r"\S+\s+\w\s+\S+\s+[^:\s]*:", line), "would be misread:", line)
    addresses = [line.split()[0] for line in lines]
    functions = output_of("addr2line", "-f", "-C", "-e", path, *addresses)[::2]
    return {int(address, 16): function for address, function in zip(addresses, functions)}


def flame_chart(directory):
    """For each row, how often each stack was entered."""
    names, stacks, latest = {}, collections.defaultdict(list), {}
    rows = collections.defaultdict(collections.Counter)
    for clock, name, event in events_of(directory + "/ust"):
        if name == "lttng_ust_statedump:bin_info":
            start, size = int(event["baddr"], 16), int(event["memsz"])
            names[event["vpid"]] = {address: text for address, text in names_in(event["path"]).items()
                                    if 0 <= address - start < size}
        if not name.startswith("lttng_ust_cyg_profile:"):
            continue
        row = f"{event['procname']}-{event['vtid']}"
        function = names[event["vpid"]][int(event["addr"], 16)]
        require(clock > latest.get(row, -1), row, "does not advance at", clock)
        latest[row] = clock
        if name.endswith("entry"):
            stacks[row].append(function)
            rows[row][";".join(stacks[row])] += 1
        else:
            require(stacks[row] and stacks[row].pop() == function, row, "mismatches at", clock)
    require(rows, "there are no calls")
    require(not any(stacks.values()), "frames stay open:", dict(stacks))
    return rows


def control_flow(directory):
    """Each row's name, parent's row, span, CPUs and wakers, by the rules of the Control Flow view."""
    rows, alive, running, clock = [], {}, {}, 0
    for clock, name, event in events_of(directory + "/kernel"):
        if name in ("lttng_statedump_process_state", "sched_process_fork"):
            forked = name == "sched_process_fork"
            tid, ptid, comm = (event[key] for key in (
                ("child_tid", "parent_tid", "child_comm") if forked else ("tid", "ppid", "name")))
            require(tid not in alive, "tid", tid, "begins twice")
            parents = [row for row in rows if row["tid"] == int(ptid)]
            alive[tid] = {"tid": int(tid), "name": comm, "ptid": int(ptid), "cpus": [], "wakers": [],
                          "parent": parents[-1]["tid"] if parents else None, "from": clock}
            rows.append(alive[tid])
        elif name == "sched_process_free":
            alive.pop(event["tid"], {})["to"] = clock
        elif name == "sched_switch":
            previous = running.get(event["cpu_id"], event["prev_tid"])
            require(previous == event["prev_tid"], previous, "never left its CPU before", clock)
            running[event["cpu_id"]] = event["next_tid"]
            require(event["next_tid"] == "0" or list(running.values()).count(event["next_tid"]) == 1,
                    event["next_tid"], "is on two CPUs at", clock)
            if row := alive.get(event["next_tid"]):
                row["name"] = event["next_comm"]
                row["cpus"] = sorted({*row["cpus"], int(event["cpu_id"])})
        elif name == "sched_waking" and (row := alive.get(event["tid"])):
            row["wakers"] = sorted({*row["wakers"], int(running.get(event["cpu_id"], 0))})
    for row in alive.values():
        row["to"] = clock
    return rows


def nested_slices(slices):
    """How often each stack occurs. Of two slices that begin at once, the first is the outer."""
    stack, counts = [], collections.Counter()
    for event in sorted(slices, key=lambda event: event["ts"]):
        while stack and stack[-1][0] <= event["ts"]:
            stack.pop()
        end = event["ts"] + event["dur"]
        require(event["dur"] >= 0 and (not stack or end <= stack[-1][0]), event, "does not nest")
        stack.append((end, event["name"]))
        counts[";".join(name for _, name in stack)] += 1
    return counts


def chrome(path):
    """The rows in their order with their stacks, and the arrows between them."""
    with open(path, encoding="utf-8") as file:
        events = json.load(file, parse_float=decimal.Decimal)["traceEvents"]
    rows = collections.defaultdict(lambda: collections.defaultdict(list))
    for event in events:
        kind = event["name"] if event["ph"] == "M" else event["ph"]
        if not kind.startswith("process_"):
            rows[event["pid"], event["tid"]][kind].append(event)
    for key, row in rows.items():
        require(len(row["thread_name"]) == 1, key, "needs one name")
    names = {key: row["thread_name"][0]["args"]["name"] for key, row in rows.items()}
    ends = {event["id"]: event for event in events if event["ph"] == "f"}
    arrows = collections.Counter()
    for start in (event for event in events if event["ph"] == "s"):
        end = ends.pop(start["id"])
        require(end["ts"] >= start["ts"], start, "points backwards")
        arrows[f"{start['name']}: {names[start['pid'], start['tid']]} > {names[end['pid'], end['tid']]}"] += 1
    require(not ends, "arrows without a start:", ends)
    order = sorted(rows, key=lambda key: rows[key]["thread_sort_index"][0]["args"]["sort_index"])
    return {"rows": [{"name": names[key], "tid": key[1], "stacks": nested_slices(rows[key]["X"])}
                     for key in order],
            "arrows": arrows}


if __name__ == "__main__":
    check = {"flame-chart": flame_chart, "control-flow": control_flow, "chrome": chrome}[sys.argv[1]]
    print(json.dumps(check(sys.argv[2]), sort_keys=True))
