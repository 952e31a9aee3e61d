/* SPDX-License-Identifier: MIT */
/* Each `last` is 7, after what C++ passes in ways of its own. */
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#define CALLED __attribute__((noinline))
#define KEEP(value) __asm__ volatile("nop; nop; nop; nop; nop" : : "g"(value) : "memory")

namespace shop
{
enum class Size : short {
	small = -1,
	large = 300
};

struct Empty {
};
struct Plain {
	long a, b;
	Plain(long x) : a(x), b(x)
	{
	}
};
struct Defaulted {
	long a, b;
	~Defaulted() = default;
};
struct Destroyed {
	long a, b;
	~Destroyed()
	{
		KEEP(a);
	}
};
struct Holder {
	Destroyed inner;
};
struct Root {
	long root = 1;
};

struct Till : virtual Root {
	CALLED explicit Till(int last)
	{
		KEEP(last);
		KEEP(this);
	}
	CALLED int add(Size size, int last)
	{
		KEEP(this);
		return (int) size + last;
	}
	CALLED std::string name(int last)
	{
		KEEP(this);
		return std::string(last, 'x');
	}
	CALLED bool operator==(int last) const
	{
		KEEP(this);
		return last == 7;
	}
};

template <typename T> CALLED int after(T value, int last)
{
	KEEP(&value);
	return last;
}

template <typename... T> CALLED int pack(T... values)
{
	KEEP(0);
	return (values + ...);
}

static inline __attribute__((always_inline)) void fail(int last)
{
	if (last)
		throw std::runtime_error("no");
}

CALLED int throws(int last)
{
	fail(last);
	return 0;
}

CALLED void recover()
{
	KEEP(0);
}

CALLED int catches(int last)
{
	try {
		fail(last);
	} catch (const std::exception &) {
		recover();
	}
	try {
		return throws(last);
	} catch (const std::exception &) {
		return last;
	}
}
} // namespace shop

volatile int seven = 7;

int main()
{
	using namespace shop;
	Till till(seven);
	int sum = till.add(Size::small, seven) + (int) till.name(seven).size() + (till == seven);

	sum += after(Empty(), seven) + after(Plain(1), seven) + after(Defaulted(), seven);
	sum += after(Destroyed(), seven) + after(Holder(), seven) + after(&Till::add, seven);
	sum += after(std::string("text"), seven) + after(std::string_view("text"), seven);
	sum += after(std::make_unique<int>(), seven) + after<const Till &>(till, seven);
	sum += pack(+seven, seven + 1L) + catches(seven);
	return sum != 106;
}
