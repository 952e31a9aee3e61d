/* SPDX-License-Identifier: MIT */
/*
 * The kernel copies whatever a pointer leads to. No test beforehand could make a plain read safe,
 * since another thread may unmap the page in between.
 */
#include "lib/preload/patch/capture.h"

#include "lib/preload/base/arch.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>

static bool copying_stopped;

void capture_stop_copying(void)
{
	STORE(copying_stopped, true);
}

#ifdef __x86_64__

struct capture {
	const struct registers *registers;
	bool late;
	uint8_t *at;
	size_t spare; /* for strings and enumerators */
	long tid;     /* 0 until it is needed */
};

/* From within one page. Returns SIZE, or an error number negated. */
static long copy_safely(struct capture *capture, void *to, uintptr_t from, size_t size)
{
	if (LOAD(copying_stopped))
		return -EPERM;
	/* The process's id will not do once its first thread has ended. */
	if (!capture->tid)
		capture->tid = raw_syscall(SYS_gettid, 0, 0, 0, 0);

	struct iovec local = { to, size }, remote = { (void *) from, size };
	register struct iovec *fourth __asm__("r10") = &remote;
	register long fifth __asm__("r8") = 1, sixth __asm__("r9") = 0;
	long result = SYS_process_vm_readv;

	__asm__ volatile("syscall"
			 : "+a"(result)
			 : "D"(capture->tid), "S"(&local), "d"(1L), "r"(fourth), "r"(fifth),
			   "r"(sixth)
			 : "rcx", "r11", "memory");
	return result;
}

static size_t rest_of_page(uintptr_t address)
{
	return LARGEST_PAGE_SIZE - address % LARGEST_PAGE_SIZE;
}

/* TYPES that are wrong may name more arguments than the stack has. */
static bool fetch_from_stack(struct capture *capture, const struct parameter *parameter,
			     void *bytes)
{
	uintptr_t mapped = capture->registers->sp;
	uintptr_t address = mapped + sizeof(uintptr_t) + parameter->index;

	if (address + parameter->size - mapped > rest_of_page(mapped))
		return copy_safely(capture, bytes, address, parameter->size) == parameter->size;
	memcpy(bytes, (const void *) address, parameter->size);
	return true;
}

/* Nothing in the library uses the x87, so its stack is still as the function left it. */
static NOINLINE bool fetch_from_x87(void *bytes, size_t size)
{
	struct {
		uint16_t control, status;
		uint8_t in_use, more[27];
		uint8_t registers[480];
	} __attribute__((aligned(16))) area;

	__asm__ volatile("fxsave %0" : "=m"(area));
	memcpy(bytes, area.registers, size);
	return area.in_use >> (area.status >> 11 & 7) & 1;
}

static bool fetch(struct capture *capture, const struct parameter *parameter, void *bytes)
{
	const struct registers *registers = capture->registers;

	switch (registers ? parameter->place : PASSED_UNKNOWN) {
	case PASSED_IN_INTEGER:
		memcpy(bytes, &registers->integers[parameter->index], parameter->size);
		return true;
	case PASSED_IN_VECTOR:
		memcpy(bytes, &registers->vectors[parameter->index], parameter->size);
		return true;
	case PASSED_IN_X87:
		return !capture->late && fetch_from_x87(bytes, parameter->size);
	case PASSED_ON_STACK:
		return fetch_from_stack(capture, parameter, bytes);
	default:
		return false;
	}
}

/* Leaves out the high bytes that a reader can supply. */
static void shorten(struct captured *value)
{
	const int8_t *bytes = value->data;

	while (value->size > 0) {
		bool is_negative = value->type == CAPTURED_SIGNED && value->size > 1 &&
				   bytes[value->size - 2] < 0;

		if (bytes[value->size - 1] != -is_negative)
			return;
		value->size--;
	}
}

static void put_enumerator(struct capture *capture, const struct parameter *parameter,
			   uint64_t number)
{
	const struct enumerator *found = FOLLOW(parameter, enumerators);

	for (uint32_t count = parameter->enumerator_count; count > 1; count -= count / 2)
		if (found[count / 2].value <= number)
			found += count / 2;
	if (found->value != number || CAPTURED_OVERHEAD + found->name_length > capture->spare)
		return;
	capture->spare -= CAPTURED_OVERHEAD + found->name_length;
	capture->at =
		captured_put(capture->at, &(struct captured){ .type = CAPTURED_ENUMERATOR,
							      .name_length = found->name_length,
							      .name = FOLLOW(found, name) });
}

/* VALUE is the pointer, and stays that if it is wild. TEXT has one byte more than is kept. */
static void follow_string(struct capture *capture, struct captured *value, uintptr_t address,
			  char *text)
{
	size_t limit = min_size(CAPTURED_STRING_MAX, capture->spare + value->size), length = 0;
	const char *end = NULL;
	long copied = address && capture->late ? 0 : -EFAULT;

	/* A page past the string's end is not touched, as that could bring it in. */
	while (address && !capture->late && !end && length <= limit) {
		copied = copy_safely(capture, text + length, address + length,
				     min_size(limit + 1 - length, rest_of_page(address + length)));
		if (copied <= 0)
			break;
		end = memchr(text + length, 0, copied);
		length += copied;
	}
	if (length == 0) {
		value->type = copied == -EFAULT ? CAPTURED_WILD_STRING : CAPTURED_POINTER;
		return;
	}
	length = end ? (size_t) (end - text) : min_size(length, limit);
	capture->spare = capture->spare + value->size - length;
	*value = (struct captured){ end ? CAPTURED_STRING : CAPTURED_CUT_STRING, value->name_length,
				    length, value->name, text };
}

static void put(struct capture *capture, const struct parameter *parameter)
{
	uint64_t bits[2] = { 0 };
	char text[CAPTURED_STRING_MAX + 1];
	struct captured value = { parameter->type, parameter->name_length, parameter->size,
				  FOLLOW(parameter, name), bits };

	if (!fetch(capture, parameter, bits)) {
		value.type = CAPTURED_UNKNOWN;
		value.size = 0;
	} else if (value.type == CAPTURED_STRING) {
		follow_string(capture, &value, bits[0], text);
	} else if (parameter->enumerator_count) {
		put_enumerator(capture, parameter, bits[0]);
	}
	if (value.data == bits && value.type != CAPTURED_FLOAT)
		shorten(&value);
	capture->at = captured_put(capture->at, &value);
}

static struct captured_list finish(const struct capture *capture, const uint8_t *buffer)
{
	uint32_t size = (uint32_t) (capture->at - buffer);

	memset(capture->at, 0, -size % sizeof(uint64_t));
	return (struct captured_list){ buffer, size };
}

struct captured_list capture_arguments(const struct signature *signature,
				       const struct registers *registers, uint8_t *buffer)
{
	struct capture capture = { registers, false, buffer, signature->spare, 0 };

	for (uint32_t i = 0; i < signature->count; i++)
		put(&capture, &signature->parameters[i]);
	return finish(&capture, buffer);
}

struct captured_list capture_result(const struct signature *signature,
				    const struct registers *registers, bool late, uint8_t *buffer)
{
	struct capture capture = { registers, late, buffer, CAPTURED_STRING_MAX, 0 };

	if (signature->result.type == CAPTURED_END)
		return (struct captured_list){ 0 };
	put(&capture, &signature->result);
	return finish(&capture, buffer);
}

#else

struct captured_list capture_result(const struct signature *signature,
				    const struct registers *registers, bool late, uint8_t *buffer)
{
	(void) signature, (void) registers, (void) late, (void) buffer;
	return (struct captured_list){ 0 };
}

#endif
