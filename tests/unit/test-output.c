/* SPDX-License-Identifier: MIT */
/* Outputs appear whole or not at all, and other people's files are never deleted. */
#include "cli/util/output.h"

#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

static int enter_scratch(void **state)
{
	*state = g_dir_make_tmp("threadline-test-XXXXXX", NULL);
	return chdir(*state);
}

static int leave_scratch(void **state)
{
	g_autofree char *path = *state;

	return chdir("/") != 0 || !remove_tree(path, NULL);
}

static void put_file(const char *directory, const char *name, const char *text)
{
	g_autofree char *path = g_build_filename(directory, name, NULL);

	assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
}

static void assert_holds(const char *path, const char *expected)
{
	g_autofree char *text = NULL;

	assert_true(g_file_get_contents(path, &text, NULL, NULL));
	assert_string_equal(text, expected);
}

static int count_entries(const char *path)
{
	g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
	int count = 0;

	while (g_dir_read_name(directory))
		count++;
	return count;
}

static void write_directory(const char *text)
{
	g_autoptr(OutputDirectory) directory = output_directory_stage("out/", NULL);

	assert_non_null(directory);
	put_file(directory->path, "data", text);
	assert_true(output_directory_commit(directory, NULL));
}

static void assert_refused(const char *reason)
{
	g_autoptr(GError) error = NULL;

	assert_null(output_directory_claim("out", &error));
	assert_non_null(strstr(error->message, reason));
}

static void a_file_changes_only_at_the_commit(void **state)
{
	(void) state;
	put_file(".", "real", "old");
	assert_int_equal(symlink("real", "link"), 0);
	for (int commit = 0; commit <= 1; commit++) {
		g_autoptr(Output) output = output_open("link", NULL);

		fputs("new", output->file);
		fflush(output->file);
		assert_holds("real", "old");
		assert_true(!commit || output_commit(output, NULL));
	}
	assert_holds("real", "new");
	assert_int_equal(count_entries("."), 2);
}

static void a_full_device_is_an_error(void **state)
{
	g_autoptr(Output) output = output_open("/dev/full", NULL);
	g_autoptr(GError) error = NULL;

	(void) state;
	fputs("text", output->file);
	assert_false(output_commit(output, &error));
	assert_non_null(strstr(error->message, "No space left"));
}

/* The write fails at once, which leaves the commit nothing to flush. */
static bool commit_after_failure(struct output *output, int later_errno)
{
	setbuf(output->file, NULL);
	assert_int_equal(fputc('x', output->file), EOF);
	errno = later_errno;
	return output_commit(output, NULL);
}

static void an_earlier_failure_is_not_judged_by_errno(void **state)
{
	int ends[2];

	(void) state;
	signal(SIGPIPE, SIG_IGN);
	assert_int_equal(pipe(ends), 0);

	g_autofree char *path = g_strdup_printf("/dev/fd/%d", ends[1]);
	g_autoptr(Output) piped = output_open(path, NULL);
	g_autoptr(Output) full = output_open("/dev/full", NULL);

	close(ends[0]);
	close(ends[1]);
	assert_true(commit_after_failure(piped, ENOENT));
	assert_false(commit_after_failure(full, EPIPE));
}

static void the_earlier_directory_becomes_old(void **state)
{
	(void) state;
	write_directory("first");
	write_directory("second");
	write_directory("third");
	output_directory_destroy(output_directory_stage("out", NULL));
	assert_holds("out/data", "third");
	assert_holds("out.old/data", "second");
	assert_int_equal(count_entries("."), 2);
}

static void foreign_directories_and_files_are_kept(void **state)
{
	(void) state;
	mkdir("out", 0777);
	output_directory_destroy(output_directory_claim("out", NULL));
	put_file("out", "thesis", "mine");
	assert_refused("Threadline did not write it");

	assert_int_equal(rename("out", "out.old"), 0);
	write_directory("first");
	assert_refused("out.old is not empty");
	assert_int_equal(rename("out.old", "safe"), 0);

	put_file("out", "notes", "mine too");
	write_directory("second");
	assert_refused("'notes'");
	assert_holds("out.old/notes", "mine too");
	assert_holds("safe/thesis", "mine");
}

static void put_trace(const char *directory)
{
	assert_int_equal(mkdir(directory, 0777), 0);
	put_file(directory, "metadata", "/* CTF 1.8 */");
	put_file(directory, "stream_0", "");
}

static void a_trace_that_the_user_added_is_kept(void **state)
{
	(void) state;
	write_directory("first");
	put_trace("out/kernel");
	write_directory("second");
	assert_refused("'kernel/");
}

static void a_killed_recording_and_late_symbols_make_way(void **state)
{
	(void) state;
	assert_int_equal(mkdir("out", 0777), 0);
	put_file("out", OUTPUT_MARKER, "");
	put_trace("out/ust");
	write_directory("first");
	put_file("out", OUTPUT_MARKER "-symbols", "saved after the commit");
	write_directory("second");
	write_directory("third");
	assert_holds("out.old/data", "second");
}

static void a_list_of_the_first_release_is_whole(void **state)
{
	(void) state;
	assert_int_equal(mkdir("out", 0777), 0);
	put_file("out", OUTPUT_MARKER,
		 "# Threadline wrote this directory, and may replace these files in it:\n");
	put_trace("out/kernel");
	write_directory("first");
	assert_refused("'kernel/");
}

static void a_directory_in_use_is_refused(void **state)
{
	g_autoptr(OutputDirectory) recording = output_directory_claim("out", NULL);

	(void) state;
	assert_non_null(recording);
	assert_refused("another threadline is writing");
}

#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(a_file_changes_only_at_the_commit),
		SCRATCH_TEST(a_full_device_is_an_error),
		SCRATCH_TEST(an_earlier_failure_is_not_judged_by_errno),
		SCRATCH_TEST(the_earlier_directory_becomes_old),
		SCRATCH_TEST(foreign_directories_and_files_are_kept),
		SCRATCH_TEST(a_trace_that_the_user_added_is_kept),
		SCRATCH_TEST(a_killed_recording_and_late_symbols_make_way),
		SCRATCH_TEST(a_list_of_the_first_release_is_whole),
		SCRATCH_TEST(a_directory_in_use_is_refused),
	};

	return cmocka_run_group_tests_name("output", tests, NULL, NULL);
}
