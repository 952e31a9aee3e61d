// SPDX-License-Identifier: MIT
/* Functions of the shapes that optimisers make, with values in every kind of register. */
#include <complex.h>
#include <immintrin.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define KEPT __attribute__((noinline))
#define ROUNDS 3000

struct large {
	long words[6];
};

static volatile int zero;
static long total;

/* With -fipa-ra, gcc's callers keep values in the scratch registers that this leaves alone. */
KEPT static int frugal(int value)
{
	return value * 3 + zero;
}

KEPT double many_live(int a, int b, int c, int d, double x, double y)
{
	int e = a * b, f = c * d, g = a + d, h = frugal(b);

	return a + b + c + d + e + f + g + h + frugal(e) * x + y * frugal(f);
}

KEPT long on_the_stack(long a, long b, long c, long d, long e, long f, long g, long h)
{
	return a - b + c - d + e - f + g * h;
}

KEPT double variadic(int count, ...)
{
	double sum = 0;
	va_list list;

	va_start(list, count);
	while (count--)
		sum += va_arg(list, double) * va_arg(list, int);
	va_end(list);
	return sum;
}

KEPT long double extended(long double value)
{
	return value / 3 + zero;
}

KEPT long double complex extended_pair(long double value)
{
	return extended(value) + I * value;
}

KEPT __int128 wide(long value)
{
	return ((__int128) value << 70) + zero;
}

KEPT struct large by_value(struct large large)
{
	large.words[5] += large.words[0] + zero;
	return large;
}

__attribute__((target("avx"))) KEPT __m256d vector(__m256d a, __m256d b)
{
	return a * b + a;
}

__attribute__((target("avx"))) KEPT double use_vectors(double value)
{
	__m256d result = vector(_mm256_set_pd(value, 2, 3, 4), _mm256_set_pd(5, value, 7, 8));

	return result[0] + result[1] + result[2] + result[3];
}

KEPT int tail_last(int value)
{
	return value + frugal(value);
}

KEPT int tail_middle(int value)
{
	return value & 1 ? tail_last(value) : frugal(value);
}

KEPT int tail_first(int value)
{
	return tail_middle(value + 1);
}

KEPT int is_odd(unsigned int value);

KEPT int is_even(unsigned int value)
{
	return value ? is_odd(value - 1) : 1 + zero;
}

int is_odd(unsigned int value)
{
	return value ? is_even(value - 1) : zero;
}

KEPT int by_pointer(int (*function)(int), int value)
{
	return function(value);
}

KEPT int jump_table(int value)
{
	switch (value % 7) {
	case 0:
		return frugal(value);
	case 1:
		return value * 5;
	case 2:
		total += value;
		return 2;
	case 3:
		return tail_last(value) + 1;
	case 4:
		return zero;
	case 5:
		total ^= value;
		return 7;
	default:
		return -value;
	}
}

KEPT int threaded(const char *code)
{
	static const void *const labels[] = { &&end, &&add, &&twice };
	int value = 1;

	goto *labels[(int) *code++];
add:
	value += frugal(value);
	goto *labels[(int) *code++];
twice:
	value *= 2;
	goto *labels[(int) *code++];
end:
	return value;
}

__attribute__((cold)) KEPT void rarely(int value)
{
	total += value;
}

KEPT int with_cold_part(int value)
{
	if (value % 100 == 0) {
		rarely(value);
		rarely(value + 1);
	}
	return frugal(value) + 1;
}

KEPT int compare(const void *a, const void *b)
{
	return *(const int *) a - *(const int *) b;
}

int main(void)
{
	int numbers[] = { 5, 3, 9, 1, 7, 2 };
	long double precise = 0;
	double sum = 0;

	for (int i = zero; i < ROUNDS; i++) {
		long double complex pair = extended_pair(i);

		sum += many_live(i, i + 1, i + 2, i + 3, i / 3.0, i / 7.0);
		sum += variadic(3, 1.5, i, 2.5, i + 1, i / 9.0, 3);
		sum += __builtin_cpu_supports("avx") ? use_vectors(i) : 0;
		precise += creall(pair) * cimagl(pair);
		total += on_the_stack(i, i + 1, i * 2, i + 3, i * 4, i + 5, i + 6, i + 7);
		total += (long) (wide(i) >> 68) +
			 by_value((struct large){ { i, 1, 2, 3, 4, 5 } }).words[5];
		total += tail_first(i) + by_pointer(zero ? frugal : tail_last, i) + jump_table(i);
		total += threaded(i & 1 ? "\1\2\1" : "\2") + with_cold_part(i);
	}
	qsort(numbers, sizeof(numbers) / sizeof(*numbers), sizeof(*numbers), compare);
	printf("%a %La %ld %d %d\n", sum, precise, total, is_even(1001 + zero), numbers[0]);
	return (int) (total % 50) + 3;
}
