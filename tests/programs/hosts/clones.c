/* SPDX-License-Identifier: MIT */
/* Calls sum() five times and twice() three times. The loader picks a version of each. */
int sum(int count);
int plug_main(void);

__attribute__((target_clones("avx2", "default"))) int sum(int count)
{
	int total = 0;

	for (int i = 0; i < count; i++)
		total += i;
	return total;
}

__attribute__((target_clones("sse4.2", "default"))) static int twice(int number)
{
	return 2 * number;
}

int plug_main(void)
{
	int total = 0;

	for (int i = 0; i < 5; i++)
		total += sum(i) + (i < 3 ? twice(i) : 0);
	return total;
}
