// SPDX-License-Identifier: MIT
/* Writes the x86-64 code of the sites. Only their bodies come from the plan. */
#include "lib/preload/patch/sites.h"

#include "lib/preload/base/arch.h"
#include "lib/preload/threads/thread.h"

#ifdef __x86_64__

#include <cpuid.h>

#define TO_THUNK_SIZE 12
#define COUNTER_SIZE 58
#define RESTORE_SIZE 5
#define CODE_ALIGNMENT 16

/* Of XSAVE's components: SSE, AVX, the three of AVX-512, and APX's registers. */
#define REGISTER_COMPONENTS (0xe6 | 1 << 19)
#define FXSAVE_SIZE 512
#define XSAVE_HEADER_SIZE 64

struct area_head {
	const void *thunk;
	size_t count;
	struct site sites[];
};

struct vector_saving vector_saving;

static void choose_vector_saving(void)
{
	unsigned int a, b, c, d, enabled;

	vector_saving = (struct vector_saving){ FXSAVE_SIZE + XSAVE_HEADER_SIZE, 0, SAVE_FXSAVE };
	if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE))
		return;
	__asm__("xgetbv" : "=a"(enabled), "=d"(d) : "c"(0));
	vector_saving.components = enabled & REGISTER_COMPONENTS;
	for (unsigned int component = 2; component < 32; component++) {
		if (!(vector_saving.components >> component & 1))
			continue;
		__cpuid_count(0xd, component, a, b, c, d);
		if (a + b > vector_saving.size)
			vector_saving.size = a + b;
	}
	__cpuid_count(0xd, 1, a, b, c, d);
	vector_saving.instruction = a & bit_XSAVEC ? SAVE_XSAVEC : SAVE_XSAVE;
}

bool sites_would_be_refused(void)
{
	uint64_t pointer = 0;

	/* Without such a stack, this does nothing. */
	__asm__ volatile("rdsspq %0" : "+r"(pointer));
	return pointer;
}

static size_t round_up(size_t size, size_t unit)
{
	return (size + unit - 1) & -unit;
}

static size_t head_size(void)
{
	return config.light ? COUNTER_SIZE : TO_THUNK_SIZE;
}

static size_t code_size(const struct plan_site *site)
{
	return round_up(head_size() + site->size +
				(config.light ? RESTORE_SIZE + TO_THUNK_SIZE : 0),
			CODE_ALIGNMENT);
}

struct site_layout sites_measure(const struct plan_header *plan)
{
	size_t table = sizeof(struct area_head) + plan->site_count * sizeof(struct site);
	struct site_layout layout = {
		.code = round_up(table + plan->names_size + plan->signatures_size, CODE_ALIGNMENT)
	};
	size_t end = layout.code;

	for (uint32_t i = 0; i < plan->site_count; i++)
		end += code_size(&plan_sites(plan)[i]);
	layout.tallies = round_up(end, LARGEST_PAGE_SIZE);
	layout.size = layout.tallies + round_up(config.light * sizeof(int64_t) * plan->site_count,
						LARGEST_PAGE_SIZE);
	return layout;
}

uintptr_t sites_entry(const uint8_t *base, uint32_t index)
{
	return ((const struct area_head *) base)->sites[index].body - head_size();
}

#define PUT(at, bytes) ((uint8_t *) mempcpy(at, bytes, sizeof(bytes) - 1))

static uint8_t *put_32(uint8_t *at, int64_t value)
{
	return mempcpy(at, &(int32_t){ (int32_t) value }, sizeof(int32_t));
}

/* For the last four bytes of an instruction. */
static uint8_t *put_distance(uint8_t *at, const void *target)
{
	return put_32(at, (const uint8_t *) target - (at + sizeof(int32_t)));
}

static uint8_t *put_short_jump(uint8_t *at, uint8_t opcode, const uint8_t *target)
{
	at[0] = opcode;
	at[1] = (uint8_t) (target - (at + 2));
	return at + 2;
}

static void put_to_thunk(uint8_t *at, const struct area_head *head, const struct site *site)
{
	at = put_distance(PUT(at, "\xff\x35"), &site->self); /* push self(%rip) */
	put_distance(PUT(at, "\xff\x25"), &head->thunk);     /* jmp *thunk(%rip) */
}

static uint8_t *put_restore(uint8_t *at)
{
	return PUT(at, "\x4c\x8b\x5c\x24\xf8"); /* mov -8(%rsp), %r11 */
}

static intptr_t offset_in_tls(const void *variable)
{
	intptr_t thread_pointer;

	__asm__("mov %%fs:0, %0" : "=r"(thread_pointer));
	return (intptr_t) variable - thread_pointer;
}

/*
 * Counts a muted call as light_enter() does, and goes on into the body. It jumps to OTHERWISE if
 * the function is not muted, or if the thread has not yet named it in its tally.
 */
static void put_counter(uint8_t *at, const struct site *site, const uint8_t *otherwise)
{
	enum {
		JUMP_IF_NO_CARRY = 0x73,
		JUMP_IF_ZERO = 0x74
	};
	const int64_t tallies_end = TALLIES_MAX * sizeof(struct tally);

	_Static_assert(offsetof(struct thread, gate.mode) == 0 && MODE_LIGHT == 0x80, "see testb");
	at = PUT(at, "\x4c\x89\x5c\x24\xf8"); /* mov %r11, -8(%rsp) */
	at = put_32(PUT(at, "\x64\x4c\x8b\x1c\x25"), offset_in_tls(&own_gate)); /* mov %fs:, %r11 */
	at = PUT(at, "\x41\xf6\x03\x80"); /* testb $0x80, (%r11) */
	at = put_short_jump(at, JUMP_IF_ZERO, otherwise);
	at = PUT(at, "\x4d\x8b\x9b"); /* mov tallies(%r11), %r11 */
	at = put_32(at, offsetof(struct thread, packer.tallies));
	at = put_distance(PUT(at, "\x4c\x03\x1d"), site->tally); /* add tally(%rip), %r11 */
	at = put_short_jump(at, JUMP_IF_NO_CARRY, otherwise);
	at = PUT(at, "\x49\x83\xbb"); /* cmpq $0, function(%r11) */
	at = PUT(put_32(at, tallies_end + (int64_t) offsetof(struct tally, function)), "\x00");
	at = put_short_jump(at, JUMP_IF_ZERO, otherwise);
	at = PUT(at, "\x49\xff\x83"); /* incq calls(%r11) */
	put_restore(put_32(at, tallies_end + (int64_t) offsetof(struct tally, calls)));
}

static void put_code(const uint8_t *base, uint32_t index, const struct plan_site *planned,
		     uintptr_t bias)
{
	const struct area_head *head = (const struct area_head *) base;
	const struct site *site = &head->sites[index];
	uint8_t *body = (uint8_t *) site->body;
	uint8_t *end = mempcpy(body, planned->body, planned->size);

	if (config.light) {
		put_counter(body - COUNTER_SIZE, site, end);
		put_to_thunk(put_restore(end), head, site);
	} else {
		put_to_thunk(body - TO_THUNK_SIZE, head, site);
	}
	for (const struct plan_fixup *fixup = planned->fixups;
	     fixup < planned->fixups + planned->fixup_count; fixup++) {
		uintptr_t target = fixup->to_site ? sites_entry(base, (uint32_t) fixup->target)
						  : bias + fixup->target;

		put_32(body + fixup->at, (int64_t) (target - (site->body + fixup->from)));
	}
}

void sites_write(const struct plan_header *plan, uintptr_t bias, struct site_layout layout,
		 uint8_t *base)
{
	const struct plan_site *planned = plan_sites(plan);
	struct area_head *head = (struct area_head *) base;
	char *names = (char *) (head->sites + plan->site_count);
	uint8_t *code = base + layout.code;

	if (!vector_saving.size)
		choose_vector_saving();
	*head = (struct area_head){ thunk_enter, plan->site_count };
	memcpy(names, plan_names(plan), plan->names_size + plan->signatures_size);
	for (uint32_t i = 0; i < plan->site_count; code += code_size(&planned[i++]))
		head->sites[i] = (struct site){
			.self = &head->sites[i],
			.function = bias + planned[i].function,
			.body = (uintptr_t) code + head_size(),
			.symbol = names + planned[i].name,
			.signature = planned[i].signature ? (void *) (names + plan->names_size +
								      planned[i].signature)
							  : NULL,
			.tally = config.light ? (int64_t *) (base + layout.tallies) + i : NULL,
			.kind = planned[i].kind,
		};
	for (uint32_t i = 0; i < plan->site_count; i++)
		put_code(base, i, &planned[i], bias);
}

void sites_walk(const uint8_t *base, bool signed_only, symbol_visitor *visit, void *data)
{
	const struct area_head *head = (const struct area_head *) base;

	for (const struct site *site = head->sites; site < head->sites + head->count; site++)
		if (site->kind == SITE_TRACED && (site->signature || !signed_only))
			visit(site->symbol, site->function, data);
}

#else

void sites_walk(const uint8_t *base, bool signed_only, symbol_visitor *visit, void *data)
{
	(void) base, (void) signed_only, (void) visit, (void) data;
}

bool sites_would_be_refused(void)
{
	return false;
}

#endif
