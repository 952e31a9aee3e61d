/* SPDX-License-Identifier: MIT */
/* Forks workers that write over their arguments, as servers do. All end when the input does. */
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	static const char *const titles[] = { "db: writer", "db: vacuum" };
	size_t room = (size_t) (strchr(argv[argc - 1], '\0') - argv[0]);
	char byte;

	for (size_t i = 0; i < sizeof(titles) / sizeof(*titles); i++) {
		if (fork() != 0)
			continue;
		memset(argv[0], 0, room);
		memcpy(argv[0], titles[i], strnlen(titles[i], room));
		return (int) read(STDIN_FILENO, &byte, 1);
	}
	while (wait(NULL) > 0)
		continue;
	return 0;
}
