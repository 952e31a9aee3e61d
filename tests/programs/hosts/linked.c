/* SPDX-License-Identifier: MIT */
/* Prints what a library that it is linked with answers. */
#include <stdio.h>

int plug_main(void);

int main(void)
{
	printf("%d\n", plug_main());
}
