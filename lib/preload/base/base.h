/* SPDX-License-Identifier: MIT */
/* Compiler vocabulary for the whole library. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The symbol must also be listed in lib/libthreadline.map. */
#define EXPORT __attribute__((visibility("default")))
/* On a declaration, saves the hooks an indirection. */
#define HIDDEN __attribute__((visibility("hidden")))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
/* Reading such a variable is one load: it never allocates, and is safe in a signal handler. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define CONTAINER_OF(pointer, type, member) ((type *) ((char *) (pointer) -offsetof(type, member)))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* For a field that another thread, or a signal handler, reads or writes. */
#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELAXED)
#define LOAD_ACQUIRE(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
#define STORE_RELEASE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELEASE)
#define FETCH_ADD(field, value) __atomic_fetch_add(&(field), value, __ATOMIC_ACQ_REL)
#define EXCHANGE(field, value) __atomic_exchange_n(&(field), value, __ATOMIC_ACQ_REL)
/* Orders accesses as a signal handler on the same thread sees them. It emits no instruction. */
#define signal_fence() __atomic_signal_fence(__ATOMIC_SEQ_CST)

/* The addresses in [low, low + size). */
struct range {
	uintptr_t low;
	size_t size;
};

static inline bool range_holds(struct range range, uintptr_t address)
{
	return address - range.low < range.size;
}

/* Whether an address lies in this library's code. */
static inline bool is_own_code(uintptr_t address)
{
	extern const char __ehdr_start[] HIDDEN;
	extern const char __etext[] HIDDEN;

	return address >= (uintptr_t) __ehdr_start && address < (uintptr_t) __etext;
}

static inline size_t min_size(size_t a, size_t b)
{
	return a < b ? a : b;
}
