/* SPDX-License-Identifier: MIT */
/* Symbols as text: the forms of nm, perf maps, the saved file, and short C++ names. */
#include "cli/symbols/list.h"
#include "cli/symbols/saved.h"
#include "cli/util/names.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static GPtrArray *parse(const char *text, size_t length, GError **error)
{
	g_autoptr(GPtrArray) lists =
		g_ptr_array_new_with_free_func((GDestroyNotify) symbol_list_destroy);

	return symbol_lists_parse(lists, "syms", text, length, error) ? g_steal_pointer(&lists)
								      : NULL;
}

static const char *name_at(const struct symbol_list *list, enum symbol_kind kind, uint64_t address)
{
	const struct table_entry *entry = table_find(list->table, kind, address);

	return entry ? entry->name : "";
}

static void every_form_gives_the_same_names(void **state)
{
	static const char *const texts[] = {
		"                 U puts@GLIBC_2.2.5\n0000000000001120 t add\n0000000000001130 T main\n",
		"0000000000001120 000000000000000b t add\n0000000000001130 0000000000000020 T main\n",
		"00001120 t add\t/src/a.c:3\n00001130 T main\t/src/a.c:9\n",
		"app:0000000000001120 t add\napp:                 U puts\napp:0000000000001130 T main\n",
		"\napp:\n0000000000001120 t add\n0000000000001130 T main\n",
		"add t 1120 b\nmain T 1130 20\nputs U         \n",
		"1120 b add\n1130 20 main\n",
		"0x1120 0xb add\n0x1130 0x20 main",
		"\357\273\2771120 t add\r\n\r\n1130 T main\r\n",
		"1120\tt\tadd \r1130\tT\tmain\r",
	};

	(void) state;
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
		g_autoptr(GPtrArray) lists = parse(texts[i], strlen(texts[i]), NULL);

		assert_non_null(lists);
		assert_int_equal(lists->len, 1);
		assert_string_equal(name_at(lists->pdata[0], SYMBOL_FUNCTION, 0x111f), "");
		assert_string_equal(name_at(lists->pdata[0], SYMBOL_FUNCTION, 0x1125), "add");
		assert_string_equal(name_at(lists->pdata[0], SYMBOL_FUNCTION, 0x1130), "main");
		assert_string_equal(name_at(lists->pdata[0], SYMBOL_FUNCTION, 0x9000), "");
	}
}

static void a_list_keeps_spaces_data_and_lines(void **state)
{
	static const char text[] = "1000 W int max<int>(int, int)\t/src/a b.h:7\n"
				   "4000 0028 B big_lock\n";
	gsize length;
	g_autofree char *wide = g_convert(text, -1, "UTF-16", "UTF-8", NULL, &length, NULL);
	g_autoptr(GPtrArray) lists = parse(wide, length, NULL);
	const struct symbol_list *list = lists->pdata[0];
	const struct table_entry *max = table_find(list->table, SYMBOL_FUNCTION, 0x1000);

	(void) state;
	assert_string_equal(max->name, "int max<int>(int, int)");
	assert_string_equal(max->file, "/src/a b.h");
	assert_int_equal(max->line, 7);
	assert_string_equal(name_at(list, SYMBOL_DATA, 0x4027), "big_lock");
	assert_string_equal(name_at(list, SYMBOL_DATA, 0x4028), "");
	assert_string_equal(name_at(list, SYMBOL_FUNCTION, 0x4000), "");
}

static void what_is_no_list_is_refused(void **state)
{
	g_autoptr(GError) prose = NULL;
	g_autoptr(GError) binary = NULL;

	(void) state;
	assert_null(parse("\nnm: app: no symbols\n", 21, &prose));
	assert_non_null(strstr(prose->message, "syms:2: no symbols"));
	assert_null(parse("\177ELF\2\1\1\0\0", 9, &binary));
	assert_non_null(strstr(binary->message, "--sysroot"));
}

static void saved_symbols_survive_any_bytes(void **state)
{
	const struct module module = { .path = "/a\tb\n\\", .build_id = "00ff" };
	const struct table_entry entry = { 0x10, 8, "na\tme\\", "/d\xff\n.c", 12, 0 };
	g_autoptr(GHashTable) written = saved_create();
	g_autoptr(GHashTable) read = saved_create();
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	(void) state;
	table_add(saved_get(written, &module), SYMBOL_DATA, &entry);
	saved_write(written, out);
	fclose(out);
	assert_true(saved_parse(read, "saved", text, NULL));
	free(text);

	const struct table_entry *found = table_find(saved_find(read, &module), SYMBOL_DATA, 0x17);

	assert_string_equal(found->name, entry.name);
	assert_string_equal(found->file, entry.file);
	assert_int_equal(found->line, 12);
	assert_null(saved_find(read, &(struct module){ .path = module.path, .build_id = "00fe" }));
}

static void damaged_saved_symbols_say_where(void **state)
{
	static const char *const cases[][2] = {
		{ "", "saved:1:" },
		{ "threadline-symbols\t2\nend\n", "newer Threadline" },
		{ "threadline-symbols\t1\nfunction\t1\t1\tf\t\t0\nend\n", "saved:2:" },
		{ "threadline-symbols\t1\nmodule\t/a\t\nfunction\tzz\t1\tf\t\t0\nend\n",
		  "saved:3:" },
		{ "threadline-symbols\t1\nmodule\t/a\t\nlater\t1\nfunction\t1", "cut short" },
	};

	(void) state;
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autoptr(GHashTable) saved = saved_create();
		g_autofree char *text = g_strdup(cases[i][0]);
		g_autoptr(GError) error = NULL;

		assert_false(saved_parse(saved, "saved", text, &error));
		assert_non_null(strstr(error->message, cases[i][1]));
	}
}

static void bare_names_lose_only_types(void **state)
{
	static const char *const cases[][2] = {
		{ "plain_c", "plain_c" },
		{ "Main loop", "Main loop" },
		{ "int ns::Box<long>::get<int>(char) const", "ns::Box::get" },
		{ "(anonymous namespace)::f(void (*)(int))", "(anonymous namespace)::f" },
		{ "A::operator()(int) const &", "A::operator()" },
		{ "bool std::operator< <char>(A<char> const&)", "std::operator<" },
		{ "bool ns::operator!=<A<char> >(A<char>)", "ns::operator!=" },
		{ "A& operator<< <char>(A&, char)", "operator<<" },
		{ "decltype(auto) std::less<void>::f<int>(int)", "std::less::f" },
		{ "decltype (({parm#1})<({parm#2})) ns::f<int>(int, int)", "ns::f" },
		{ "std::enable_if<(1)<(8), void>::type ns::f<1>()", "ns::f" },
		{ "A<int>::operator->() const", "A::operator->" },
		{ "operator new[](unsigned long)", "operator new[]" },
		{ "name[abi:cxx11](int)", "name" },
		{ "main::{lambda(int)#1}::operator()(int) const", "main::{lambda}::operator()" },
		{ "A::f(int) const::Local::g()", "A::f::Local::g" },
		{ "broken(", "broken(" },
	};

	(void) state;
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *bare = bare_function_name(cases[i][0]);

		assert_string_equal(bare, cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_form_gives_the_same_names),
		cmocka_unit_test(a_list_keeps_spaces_data_and_lines),
		cmocka_unit_test(what_is_no_list_is_refused),
		cmocka_unit_test(saved_symbols_survive_any_bytes),
		cmocka_unit_test(damaged_saved_symbols_say_where),
		cmocka_unit_test(bare_names_lose_only_types),
	};

	return cmocka_run_group_tests_name("symbols", tests, NULL, NULL);
}
