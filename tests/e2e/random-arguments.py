#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Functions with random parameters, called with known values.

    random-arguments.py write SEED COUNT >program.c
    threadline replay --json | random-arguments.py check SEED COUNT EXTERN STATIC

No value may be wrong. EXTERN and STATIC are the least shares of the scalars that must be known, in
the functions that others can call and in those that a compiler may change.
"""
import json
import random
import struct
import sys

PRELUDE = """
#include <stdbool.h>
#include <stdint.h>
#define KEEP(x) (*(volatile __typeof__(x) *) scratch = (x))
#define OPAQUE(type, value) ({ volatile type copy = value; copy; })
_Alignas(64) char scratch[64];
enum colour { RED, GREEN = 7, BLUE = -3 };
enum __attribute__((packed)) tiny { LOW = 1, HIGH = 200 };
typedef const char *text;
typedef float vector __attribute__((vector_size(16)));
typedef void *pointer;
"""
AGGREGATES = [
    "struct { char a; }", "struct { int a, b; }", "struct { long a; int b; }",
    "struct { float a, b; }", "struct { float a; int b; }", "struct { double a; long b; }",
    "struct { long a; double b; }", "struct { double a, b; }", "struct { float a[3]; }",
    "struct { long a, b, c; }", "struct { char a[17]; }", "struct { long double a; }",
    "struct { long double a; int b; }", "struct { float a; unsigned b : 3; double c; }",
    "struct { struct { float a; } b; struct { short c[2]; } d; double e; }",
    "struct __attribute__((packed)) { char a; int b; }", "union { double a; long b; }",
    "struct __attribute__((aligned(32))) { int a; }", "union { float a; double b; }",
    "struct { vector a; }", "vector", "_Complex float", "_Complex double",
]
ENUMERATORS = {"enum colour": {"RED": 0, "GREEN": 7, "BLUE": -3}, "enum tiny": {"LOW": 1, "HIGH": 200}}


def integer(rng, bits):
    signed = rng.random() < 0.5
    low = -(1 << bits - 1) if signed else 0
    high = low + (1 << bits) - 1
    value = rng.choice([low, high, 0, rng.randint(low, high), rng.randint(max(low, -300), 127)])
    pattern = value % (1 << 128)
    name = f"{'' if signed else 'u'}int{bits}_t" if bits < 128 else f"__{'' if signed else 'u'}int128_t"
    return name, f"({name}) ((__uint128_t) {pattern >> 64}u << 64 | {pattern % (1 << 64)}u)", {"value": value}


def draw(rng):
    """A type, an expression, and what replay is to say of it; None for a type that it cannot show."""
    kind = rng.randrange(20)
    if kind < 7:
        return integer(rng, rng.choice([8, 16, 32, 64, 8, 16, 32, 64, 32, 128]))
    if kind < 12:
        name = rng.choice(["float", "double", "float", "double", "long double"])
        value = rng.randint(-4000, 4000) / 8 if name != "double" else rng.uniform(-1, 1) * 10.0 ** rng.randint(-30, 30)
        assert name != "float" or struct.unpack("f", struct.pack("f", value))[0] == value
        return name, value.hex(), {"value": value}
    if kind == 12:
        value = rng.random() < 0.5
        return "bool", str(value).lower(), {"value": value}
    if kind == 13:
        name = rng.choice(sorted(ENUMERATORS))
        label = rng.choice(sorted(ENUMERATORS[name]))
        return name, label, {"value": ENUMERATORS[name][label], "text": label}
    if kind == 14:
        value = rng.choice([None, "", f"word {rng.random()}"])
        return "text", "0" if value is None else f'"{value}"', {"value": value}
    if kind == 15:
        value = hex(rng.getrandbits(rng.choice([1, 47, 64])))
        return "pointer", f"(pointer) {value}", {"value": value}
    name = f"aggregate{rng.randrange(len(AGGREGATES))}"
    return name, f"({name}) {{ 0 }}", None


def functions(seed, count):
    rng = random.Random(seed)
    for number in range(count):
        is_static = number % 2 == 1
        parameters = [draw(rng) for _ in range(rng.choice([0, 1, 2, 3, 4, 6, 9, 14, 20]))]
        # What invites a compiler to change a static function.
        uses = [rng.choice(["kept"] * 4 + ["unused", "constant", "assigned"]) if is_static else "kept" for _ in parameters]
        result = draw(rng) if rng.random() < 0.85 else None
        yield f"f{number}", is_static, parameters, uses, result, not is_static or rng.random() < 0.6


def write(cases):
    print(PRELUDE + "".join(f"typedef {body} aggregate{i};\n" for i, body in enumerate(AGGREGATES)))
    calls = []
    for name, is_static, parameters, uses, result, result_is_used in cases:
        declared = ", ".join(f"{p[0]} p{i}" for i, p in enumerate(parameters)) or "void"
        print(f"__attribute__((noinline)) {'static' * is_static} {result[0] if result else 'void'} {name}({declared})\n{{")
        for i, (parameter, use) in enumerate(zip(parameters, uses)):
            if use == "assigned":
                print(f"\tp{i} = {next((f'p{k}' for k, p in enumerate(parameters) if p[0] == parameter[0] and k != i), f'({parameter[0]}) {{ 0 }}')};")
            if use != "unused":
                print(f"\tKEEP(p{i});")
        print(f'\t__asm__ volatile("nop; nop; nop; nop; nop # {name}");')
        print(f"\treturn OPAQUE({result[0]}, {result[1]});\n}}" if result else "}")
        given = ", ".join(p[1] if use == "constant" else f"OPAQUE({p[0]}, {p[1]})" for p, use in zip(parameters, uses))
        call = f"{name}({given})"
        print(f"__attribute__((noinline)) void call_{name}(void) {{ {f'KEEP({call})' if result and result_is_used else call}; }}")
        calls.append(f"call_{name}();")
    print("int main(void) {", *calls, "}")


def check(cases, least):
    unknown = {"value": None, "text": "?"}
    calls = {}
    for line in sys.stdin:
        call = json.loads(line)
        assert calls.setdefault(call["function"].split(".")[0], call) is call, f"twice: {call}"
    known, scalars = [0, 0], [0, 0]
    for name, is_static, parameters, _, result, _ in cases:
        call = calls[name]
        assert [a.pop("name") for a in call["args"]] == [f"p{i}" for i in range(len(parameters))], call
        assert ("result" in call) == bool(result), call
        shown = call["args"] + [{"value": call.get("result"), **({"text": call["result_text"]} if "result_text" in call else {})}]
        for value, (_, _, truth) in zip(shown, parameters + [result] * bool(result)):
            assert value in (truth, unknown), f"{name}: {value} for {truth}\n{call}"
            scalars[is_static] += bool(truth)
            known[is_static] += value == truth
    print(f"known: {known[0]} of {scalars[0]} extern, {known[1]} of {scalars[1]} static")
    assert all(known[i] >= least[i] * scalars[i] > 0 for i in (0, 1))


if __name__ == "__main__":
    generated = functions(int(sys.argv[2]), int(sys.argv[3]))
    if sys.argv[1] == "write":
        write(generated)
    else:
        check(generated, [float(share) for share in sys.argv[4:6]])
