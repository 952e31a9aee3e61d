/* SPDX-License-Identifier: MIT */
/* The shapes of DWARF's types. */
#pragma once

#include "cli/signatures/prototype.h"

#include <elfutils/libdw.h>

/* Remembers each type that it has met, and owns the enumerators. For one file. */
struct shapes;

struct shapes *shapes_create(void);
void shapes_destroy(struct shapes *shapes);
/* That of the type of a parameter, a member or a function. */
struct shape shapes_find(struct shapes *shapes, Dwarf_Die *owner);

/* These follow DW_AT_abstract_origin and DW_AT_specification. */
uint64_t die_number(Dwarf_Die *die, unsigned int name, uint64_t absent);
bool die_has_flag(Dwarf_Die *die, unsigned int name);
bool die_follow(Dwarf_Die *die, unsigned int name, Dwarf_Die *target);

#define for_each_child(child, parent)                                                 \
	for (Dwarf_Die child##_die,                                                   \
	     *(child) = dwarf_child(parent, &child##_die) == 0 ? &child##_die : NULL; \
	     (child); (child) = dwarf_siblingof(child, child) == 0 ? (child) : NULL)
