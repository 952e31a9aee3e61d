/* SPDX-License-Identifier: MIT */
/* Turns the patterns into addresses, one module at a time. */
#include "lib/preload/session/filter.h"

#include "lib/preload/base/pool.h"
#include "lib/preload/elf/file.h"
#include "lib/preload/output/output.h"
#include "lib/preload/patch/outcomes.h"
#include "lib/preload/state/process.h"

#include <string.h>

/* With this many places for each entry, nearly every lookup ends at the first. */
#define PLACES_PER_ENTRY 8

struct filter_table filter_first_table = { 0, { 0 } }, *filter_table = &filter_first_table;
uintptr_t filter_distance;
static uint64_t entry_count;

static bool grow(void)
{
	uint64_t places = filter_table->mask < 256 ? 512 : 2 * (filter_table->mask + 1);
	struct filter_table *table = pages_alloc(sizeof(*table) + places * sizeof(uint64_t));

	if (!table)
		return false;
	table->mask = places - 1;
	for (uint64_t i = 0; i <= filter_table->mask; i++) {
		uint64_t entry = filter_table->entries[i];

		if (entry)
			*filter_place(table, entry & FILTER_ADDRESS_MASK) = entry;
	}
	STORE_RELEASE(filter_table, table);
	STORE_RELEASE(filter_distance, (uintptr_t) table - (uintptr_t) &filter_first_table);
	return true;
}

static void add(uintptr_t address, enum verdict verdict)
{
	if ((entry_count + 1) * PLACES_PER_ENTRY > filter_table->mask && !grow())
		return;

	uint64_t *place = filter_place(filter_table, address);

	entry_count += *place == 0;
	STORE(*place, *place | address | (uint64_t) verdict << FILTER_VERDICT_SHIFT);
}

static void announce(const char *name, const char *value, bool matched)
{
	if (value)
		EMIT(filter, .pid = process_facts()->pid, .name = name, .value = value,
		     .matched = matched);
}

static void announce_pattern(const struct pattern *pattern)
{
	announce(pattern->verdict == VERDICT_SKIP   ? "skip"
		 : pattern->verdict == VERDICT_ONLY ? "only"
		 : pattern->verdict == VERDICT_KEEP ? "keep"
						    : "trigger-slow",
		 pattern->glob, pattern->matched);
}

struct learning {
	uintptr_t bias;
	demangler *demangle;
};

static void judge(const char *symbol, uintptr_t address, void *data)
{
	const struct learning *learning = data;
	struct symbol_names names;

	symbol_names_init(&names, symbol, config.names, learning->demangle);
	for (struct pattern *pattern = config.patterns;
	     pattern < config.patterns + config.pattern_count; pattern++) {
		if (!function_names_match(&names.forms, pattern->glob))
			continue;
		add((learning->bias + address) & FILTER_ADDRESS_MASK,
		    pattern->late ? VERDICT_LATE(pattern->verdict) : pattern->verdict);
		if (!pattern->matched) {
			pattern->matched = true;
			announce_pattern(pattern);
		}
	}
	symbol_names_deinit(&names);
}

static void find_demangler(const char *symbol, uintptr_t address, void *data)
{
	struct learning *learning = data;

	if (strcmp(symbol, "__cxa_demangle") == 0)
		learning->demangle = (demangler *) (learning->bias + address);
}

void filter_learn(const struct module_facts *module, struct elf_image file, bool instrumented,
		  demangler *demangle)
{
	struct learning learning = { module->bias, demangle };

	/* A module with the C++ library linked in has one that it does not export. */
	if (!demangle && (instrumented || outcomes_has_sites(module->start)))
		elf_file_walk_functions(file, find_demangler, &learning);
	if (instrumented)
		elf_file_walk_functions(file, judge, &learning);
	learning.bias = 0;
	outcomes_walk(module->start, false, judge, &learning);
}

static void add_signed(const char *symbol, uintptr_t address, void *unused)
{
	(void) symbol, (void) unused;
	add(address, VERDICT_ARGS);
}

void filter_learn_signed(uintptr_t module)
{
	outcomes_walk(module, true, add_signed, NULL);
}

/* The address stays, with no verdict, so that lookups still pass over its place. */
void filter_forget(struct range addresses)
{
	for (uint64_t i = 0; i <= filter_table->mask; i++) {
		uint64_t address = filter_table->entries[i] & FILTER_ADDRESS_MASK;

		if (range_holds(addresses, address))
			STORE(filter_table->entries[i], address);
	}
}

void filter_forget_late(void)
{
	uint64_t late = VERDICT_LATE_SKIP | VERDICT_LATE_ONLY | VERDICT_LATE_TRIGGER;

	for (uint64_t i = 0; i <= filter_table->mask; i++)
		STORE(filter_table->entries[i],
		      filter_table->entries[i] & ~(late << FILTER_VERDICT_SHIFT));
}

void filter_dump(void)
{
	announce("light", config.light ? "" : NULL, true);
	announce("min-duration", config.min_duration_text, true);
	announce("max-depth", config.max_depth_text, true);
	for (size_t i = 0; i < config.pattern_count; i++)
		announce_pattern(&config.patterns[i]);
	for (size_t i = 0; i < config.reject_count; i++)
		announce("rejected", config.rejects[i], false);
}
