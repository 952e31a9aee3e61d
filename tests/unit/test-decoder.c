/* SPDX-License-Identifier: MIT */
/* Bytes into text: every encoding and line end, wherever the reads happen to cut the file. */
#include "cli/util/decoder.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define MARK "\ufeff"
#define SAVED "ab\r\n\u95a2\r\U0001F680\n\r\nz"
#define TEXT "ab\n\u95a2\n\U0001F680\n\nz"

static void check_every_cut(const char *saved, const char *encoding)
{
	gsize length;
	g_autofree char *bytes = g_convert(saved, -1, encoding, "UTF-8", NULL, &length, NULL);

	for (size_t cut = 4; cut <= length; cut++) {
		g_autoptr(GString) text = g_string_new(NULL);
		struct decoder decoder;

		decoder_init(&decoder, "file");
		assert_true(decoder_feed(&decoder, bytes, cut, false, text, NULL));
		assert_true(decoder_feed(&decoder, bytes + cut, length - cut, true, text, NULL));
		decoder_deinit(&decoder);
		assert_string_equal(text->str, TEXT);
	}
}

static void every_encoding_gives_the_same_text(void **state G_GNUC_UNUSED)
{
	check_every_cut(SAVED, "UTF-8");
	check_every_cut(SAVED, "UTF-16LE");
	check_every_cut(SAVED, "UTF-16BE");
	check_every_cut(MARK SAVED, "UTF-8");
	check_every_cut(MARK SAVED, "UTF-16LE");
	check_every_cut(MARK SAVED, "UTF-16BE");
	check_every_cut(MARK SAVED, "UTF-32LE");
	check_every_cut(MARK SAVED, "UTF-32BE");
}

static void stray_bytes_and_empty_files_pass(void **state G_GNUC_UNUSED)
{
	g_autoptr(GString) stray = decode_text("file", "caf\xe9\0!", 6, NULL);
	g_autoptr(GString) empty = decode_text("file", "", 0, NULL);

	assert_int_equal(stray->len, 6);
	assert_memory_equal(stray->str, "caf\xe9\0!", 6);
	assert_int_equal(empty->len, 0);
}

static void damaged_utf16_is_refused(void **state G_GNUC_UNUSED)
{
	g_autoptr(GError) cut_short = NULL, lone_surrogate = NULL;

	assert_null(decode_text("file", "\xff\xfex\0y", 5, &cut_short));
	assert_non_null(strstr(cut_short->message, "file starts as UTF-16"));
	assert_null(decode_text("file", "\xff\xfe\x01\xdcx\0", 6, &lone_surrogate));
	assert_non_null(lone_surrogate);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_encoding_gives_the_same_text),
		cmocka_unit_test(stray_bytes_and_empty_files_pass),
		cmocka_unit_test(damaged_utf16_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
