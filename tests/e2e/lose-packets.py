# SPDX-License-Identifier: MIT
"""usage: lose-packets.py STREAM SEED. Makes a stream look as if LTTng had lost parts of it."""
import random
import struct
import sys

CONTEXT = struct.Struct("<6Q")  # both times, both sizes in bits, the number, the discarded events
CONTEXT_OFFSET = 32

random.seed(sys.argv[2])
with open(sys.argv[1], "rb") as stream:
    data = stream.read()
packets = []
while data:
    size = CONTEXT.unpack_from(data, CONTEXT_OFFSET)[3] // 8
    packets.append(bytearray(data[:size]))
    data = data[size:]
assert len(packets) > 3, "the stream has too few packets"

discarded = 0
with open(sys.argv[1], "wb") as stream:
    # The first may be empty, and LTTng discards nothing before it has filled one.
    stream.writelines(packets[:2])
    for index, packet in enumerate(packets[2:]):
        if index == 0 or random.random() < 0.3:
            discarded += random.randrange(1, 100)
        if index == 0 or random.random() < 0.8:
            context = CONTEXT.unpack_from(packet, CONTEXT_OFFSET)
            CONTEXT.pack_into(packet, CONTEXT_OFFSET, *context[:5], discarded)
            stream.write(packet)
