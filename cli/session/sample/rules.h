/* SPDX-License-Identifier: MIT */
/* How to get from a frame to its caller's, according to a file's call frame information. */
#pragma once

#include "cli/session/sample/registers.h"

#include <libelf.h>
#include <sys/types.h>

/* A copy of a thread's stack. With a pid, what it lacks is read from that process into BYTES. */
struct stack_memory {
	uint64_t start;
	size_t size, capacity;
	char *bytes;
	pid_t pid;
};

bool stack_memory_read(struct stack_memory *memory, uint64_t address, uint64_t *value);

enum step {
	STEP_CALLER,
	STEP_INTERRUPTED, /* out of a signal's frame: the new pc is no return address */
	STEP_ROOT,        /* there is no caller */
	STEP_FAILED,
};

struct rules;
struct rule;

/* ELF must outlive the result. */
struct rules *rules_open(Elf *elf);
void rules_close(struct rules *rules);
/* ADDRESS is as in the file. NULL if the file says nothing of it. */
const struct rule *rules_find(struct rules *rules, uint64_t address);
/* Turns REGISTERS into the caller's. */
enum step rule_apply(const struct rule *rule, struct registers *registers,
		     struct stack_memory *memory);
