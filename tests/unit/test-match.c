/* SPDX-License-Identifier: MIT */
/* Globs against the names of a function. */
#include "lib/preload/elf/match.h"

#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static const char *demangled;

static char *demangle(const char *symbol, char *buffer, size_t *size, int *status)
{
	(void) symbol, (void) buffer, (void) size, (void) status;
	return strdup(demangled);
}

static bool matches(const char *name, const char *glob)
{
	struct symbol_names names;

	demangled = name;
	symbol_names_init(&names, strchr(name, '(') ? "_Z3fooi" : name, NULL, demangle);

	bool result = function_names_match(&names.forms, glob);

	symbol_names_deinit(&names);
	return result;
}

static void names_match_with_or_without_their_types(void **state)
{
	(void) state;
	assert_true(matches("parse_line", "parse_*"));
	assert_false(matches("reparse_line", "parse_*"));
	assert_true(matches("Box::get(int (*)(char)) const", "Box::get"));
	assert_true(matches("Box::get(int) const", "Box::get(int)*"));
	assert_true(matches("std::pair<int, int> Box::get<unsigned int>()", "Box::get<*>"));
	assert_true(matches("bool ns::operator< <int>(A<int>)", "ns::operator<*"));
	assert_true(matches("Box::operator[](int)", "Box::operator[]"));
	assert_true(matches("(anonymous namespace)::helper()", "*::helper"));
	assert_true(matches("store::Table<int>::find(int)", "store::Table::find"));
	assert_true(matches("label[abi:cxx11](int)", "label"));
	assert_true(matches("label[abi:cxx11](int)", "label[abi:cxx11]"));
	assert_true(
		matches("main::{lambda()#2}::operator()() const", "main::{lambda}::operator()"));
	assert_true(matches("main::{lambda()#2}::operator()() const", "main::*#2}::operator()"));
	assert_true(matches("parse.lto_priv.0", "parse"));
	assert_false(matches("store::Table<int>::find(int)", "Table::find"));
	assert_false(matches("other(std::string)", "std::*"));
}

static void a_mangled_symbol_matches_only_on_purpose(void **state)
{
	(void) state;
	assert_true(matches("foo(int)", "_Z3foo*"));
	assert_false(matches("foo(int)", "*3*"));
}

static void a_given_name_is_that_of_its_whole_symbol(void **state)
{
	static const char given[] = "_R_Zab one\n_Zabc two\n_Zab [u8; 4]::three";
	struct symbol_names names;

	(void) state;
	symbol_names_init(&names, "_Zab.llvm.7", given, NULL);
	assert_string_equal(names.forms.name, "[u8; 4]::three");
	symbol_names_deinit(&names);
	symbol_names_init(&names, "_Za", given, NULL);
	assert_string_equal(names.forms.name, "_Za");
	symbol_names_deinit(&names);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_match_with_or_without_their_types),
		cmocka_unit_test(a_mangled_symbol_matches_only_on_purpose),
		cmocka_unit_test(a_given_name_is_that_of_its_whole_symbol),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
