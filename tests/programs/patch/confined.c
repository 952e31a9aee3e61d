// SPDX-License-Identifier: MIT
/*
 * usage: confined deny PROGRAM [ARG]... | filter PLUGIN
 * Runs a program that may not change its code, or loads a plugin once a new process would be fatal.
 */
#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* From Linux 6.3. */
#define SET_MDWE 65
#define REFUSE_EXEC_GAIN 1
#define UNSUPPORTED 77

int main(int argc, char **argv)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { sizeof(rules) / sizeof(*rules), rules };

	if (argc < 3)
		return 2;
	if (strcmp(argv[1], "deny") == 0)
		return prctl(SET_MDWE, REFUSE_EXEC_GAIN, 0, 0, 0) ? UNSUPPORTED
								  : execvp(argv[2], argv + 2);
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
		return UNSUPPORTED;
	return dlopen(argv[2], RTLD_NOW) ? 0 : 1;
}
