#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""check-offsets.py THREADLINE TRACE: checks `inspect` against the files and babeltrace2.

Takes only names, offsets and sizes from `inspect`, decodes the bytes that the file has there, and
compares them with what babeltrace2 prints. Prints how many events and fields it compared.
"""
import json
import os
import re
import struct
import subprocess
import sys
import tempfile


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=60).stdout


def babeltrace_events(path):
    """(clock, name, [(field, text of its value)]) for each event of one stream file."""
    with tempfile.TemporaryDirectory() as alone:
        for source in (path, os.path.join(os.path.dirname(path), "metadata")):
            os.symlink(os.path.abspath(source), os.path.join(alone, os.path.basename(source)))
        text = output("babeltrace2", "--clock-cycles", "--no-delta", "--fields=emf", alone)
    for line in text.decode(errors="replace").splitlines():
        clock, name, rest = re.fullmatch(r"\[(\d+)\] (\S+): ?(.*)", line).groups()
        rest = re.sub(r"^\{ (cpu_id|reserved) = \d+ \}", "", rest)
        rest = re.sub(r"\( [^=]*? : container = (\S+) \)", r"\1", rest)
        values = re.findall(r'(\w+|\[\d+\]) = ("(?:[^"\\]|\\.)*"|[^\s,\[{]+)', rest)
        yield int(clock), name, values


def raw_bytes(data, field):
    return data[field["offset"] :][: (field["first_bit"] + field["bits"] + 7) // 8]


def unsigned(data, field, order):
    raw, skip = raw_bytes(data, field), field["first_bit"]
    shift = skip if order == "little" else 8 * len(raw) - skip - field["bits"]
    return int.from_bytes(raw, order) >> shift & (1 << field["bits"]) - 1


def agrees(data, field, shown, order):
    raw = bytes(raw_bytes(data, field))
    if shown.startswith('"'):
        text = raw.split(b"\0")[0].decode(errors="replace")
        # For an empty string, babeltrace2 2.0.4 prints what the field held in an earlier event.
        return text == field["value"] and text in ("", re.sub(r"\\(.)", r"\1", shown[1:-1]))
    if field["name"] in ("quarter", "half"):
        return struct.unpack("f" if len(raw) == 4 else "d", raw)[0] == float(shown) == field["value"]
    modulus = 1 << field["bits"]
    number = unsigned(data, field, "big" if field["name"] == "port" else order)
    return number == int(shown, 0) % modulus == field["value"] % modulus


def check_event(data, event, expected, order):
    clock, name, values = expected
    stamp = next(field for field in event["fields"] if field["name"] == "timestamp")
    fields = [field for field in event["fields"] if field["scope"] in ("context", "payload")]
    assert (event["name"], event["clock"]) == (name, clock), (event, expected)
    assert unsigned(data, stamp, order) == clock % (1 << stamp["bits"]), (event, expected)
    assert len(fields) == len(values), (fields, values)
    for field in event["fields"]:
        assert raw_bytes(data, field).hex() == field["bytes"], field
    for field, (label, shown) in zip(fields, values):
        assert field["name"].endswith(label) and agrees(data, field, shown, order), (field, shown)
    return len(fields)


def main(threadline, directory):
    def inspect(*options):
        return json.loads(output(threadline, "inspect", "--json", *options, directory))

    events = fields = 0
    for stream in (stream for trace in inspect()["traces"] for stream in trace["streams"]):
        path = os.path.join(directory, stream["file"])
        with open(path, "rb") as file:
            data = memoryview(file.read())
        assert sum(packet["size"] for packet in stream["packets"]) == len(data), stream
        expected = babeltrace_events(path)
        for index in range(len(stream["packets"])):
            packet = inspect(f"--stream={stream['number']}", f"--packet={index}")
            for event in packet["events"]:
                fields += check_event(data, event, next(expected), packet["byte_order"])
                events += 1
        assert next(expected, None) is None, f"inspect left out events of {path}"
    print(events, fields)


main(*sys.argv[1:])
