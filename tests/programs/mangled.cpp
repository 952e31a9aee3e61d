// SPDX-License-Identifier: MIT
// Functions whose symbols need demangling, or care on output. Each is called once, or with an
// argument the template's instances often.

namespace shapes
{
struct Circle {
	int area(int radius) const;
};

int Circle::area(int radius) const
{
	return 3 * radius * radius;
}

template <typename T> T twice(T value)
{
	return value + value;
}
} // namespace shapes

static int scale(int value)
{
	return value;
}

static int scale(int value, int factor)
{
	return value * factor;
}

// Named as rustc would name them, in its two schemes.
void rust_legacy() __asm__("_ZN4oven4heat17h0123456789abcdefE");
void rust_v0() __asm__("_RNvCs1234_4oven4cool");

void rust_legacy()
{
}

void rust_v0()
{
}

int main(int argc, char **)
{
	for (int i = 0; argc > 1 && i < 2000; i++)
		shapes::twice(shapes::twice(i) + 0L);
	rust_legacy();
	rust_v0();
	return shapes::Circle().area(0) + shapes::twice(0) + scale(0) + scale(0, 2);
}
