/* SPDX-License-Identifier: MIT */
/* Finds profiles by name, follows their includes, and lists them. */
#include "cli/session/plan/profiles.h"

#include "cli/os/files.h"
#include "cli/os/home.h"
#include "cli/session/plan/profile-file.h"
#include "cli/util/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUFFIX ".profile"
#define DEFAULT_PROFILE "default"
#define LOCAL_DIRECTORY "profiles"
#define MAX_INCLUDE_DEPTH 64

struct loader {
	struct settings *settings;
	char **directories;
	GPtrArray *chain; /* the real paths of the files being loaded, outermost first */
	char **done;
};

static void add_directory(char ***directories, char *path)
{
	if (path)
		list_add(directories, path);
	g_free(path);
}

static char **search_directories(bool with_local)
{
	char **directories = NULL;

	if (with_local)
		list_add(&directories, LOCAL_DIRECTORY);
	add_directory(&directories, home_config_path("threadline/profiles"));
	add_directory(&directories, home_path(".lttng-utils/profiles"));
	add_directory(&directories, find_installed("share/threadline/profiles"));
	list_add(&directories, "/usr/local/share/lttng-utils/profiles");
	list_add(&directories, "/usr/share/lttng-utils/profiles");
	return directories;
}

static char *existing(const char *directory, const char *name, const char *suffix)
{
	g_autofree char *file = g_strconcat(name, suffix, NULL);
	g_autofree char *path = directory && *name != '/' ? g_build_filename(directory, file, NULL)
							  : g_strdup(file);

	return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

/* BESIDE is the directory of the including file, or NULL. */
static char *find_profile(char *const *directories, const char *name, const char *beside)
{
	char *path = NULL;

	/* A bare word is never a path: the program to record may well have a profile's name. */
	if (strpbrk(name, "/.")) {
		path = existing(beside, name, "");
		path = path ? path : existing(NULL, name, "");
	}
	for (; !path && *directories; directories++)
		path = existing(*directories, name, SUFFIX);
	return path ? path : existing(beside, name, SUFFIX);
}

static bool load(struct loader *loader, const char *path, GError **error);

static bool load_include(struct loader *loader, const char *from,
			 const struct profile_include *include, GError **error)
{
	g_autofree char *beside = g_path_get_dirname(from);
	g_autofree char *path = find_profile(loader->directories, include->name, beside);
	g_autofree char *real = path ? realpath(path, NULL) : NULL;

	if (!real)
		return fail(error,
			    "%s:%zu: there is no profile '%s'; see 'threadline record "
			    "--list-profiles'",
			    from, include->line, include->name);
	if (g_ptr_array_find_with_equal_func(loader->chain, real, g_str_equal, NULL))
		return fail(error, "%s:%zu: including '%s' makes a cycle, as %s leads here", from,
			    include->line, include->name, path);
	if (loader->chain->len >= MAX_INCLUDE_DEPTH)
		return fail(error, "%s:%zu: includes are nested more than %d deep", from,
			    include->line, MAX_INCLUDE_DEPTH);
	return load(loader, path, error);
}

static bool load(struct loader *loader, const char *path, GError **error)
{
	g_auto(Profile) profile = { 0 };
	g_autofree char *real = realpath(path, NULL);

	if (!real)
		return fail_errno(error, "cannot read %s", path);
	if (list_has(loader->done, real))
		return true;
	if (!profile_read(&profile, path, error))
		return false;
	settings_fill_from(loader->settings, &profile.settings);

	bool loaded = true;

	g_ptr_array_add(loader->chain, real);
	for (guint i = profile.includes->len; loaded && i-- > 0;)
		loaded = load_include(loader, path,
				      &g_array_index(profile.includes, struct profile_include, i),
				      error);
	g_ptr_array_remove(loader->chain, real);
	list_add(&loader->done, real);
	return loaded;
}

static bool load_named(struct loader *loader, const char *name, GError **error)
{
	g_autofree char *path = find_profile(loader->directories, name, NULL);

	if (!path)
		return fail(error,
			    "there is no profile '%s'; see 'threadline record --list-profiles'",
			    name);
	return load(loader, path, error);
}

/* A profile can load libraries, so none is taken from the current directory unasked. */
static bool load_default(struct loader *loader, GError **error)
{
	for (char **directory = loader->directories; *directory; directory++) {
		g_autofree char *path = existing(*directory, DEFAULT_PROFILE, SUFFIX);

		if (path)
			return load(loader, path, error);
	}
	return true;
}

bool profiles_apply(struct settings *settings, char *const *names, GError **error)
{
	g_auto(GStrv) directories = search_directories(names != NULL);
	g_autoptr(GPtrArray) chain = g_ptr_array_new();
	struct loader loader = { settings, directories, chain, NULL };
	bool loaded = names || load_default(&loader, error);

	for (size_t i = names ? g_strv_length((char **) names) : 0; loaded && i-- > 0;)
		loaded = load_named(&loader, names[i], error);
	g_strfreev(loader.done);
	return loaded;
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(char *const *) left, *(char *const *) right);
}

static void print_row(const char *name, const char *text)
{
	g_autofree char *one_line = g_strdelimit(g_strdup(text), "\n", ' ');
	g_autofree char *left = text_printable(name), *right = text_printable(one_line);

	printf("  %-18s %s\n", left, right);
}

static void print_directory(const char *directory, char ***seen)
{
	g_autoptr(GDir) entries = g_dir_open(directory, 0, NULL);
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *title = text_printable(directory);

	for (const char *file; entries && (file = g_dir_read_name(entries));)
		if (g_str_has_suffix(file, SUFFIX) && *file != '.')
			g_ptr_array_add(names, g_strndup(file, strlen(file) - strlen(SUFFIX)));
	g_ptr_array_sort(names, compare_names);
	printf("%s:%s\n", title, names->len ? "" : " none");
	for (guint i = 0; i < names->len; i++) {
		const char *name = names->pdata[i];
		g_autofree char *path = existing(directory, name, SUFFIX);
		g_auto(Profile) profile = { 0 };
		g_autoptr(GError) problem = NULL;

		if (!path)
			continue;
		if (list_has(*seen, name))
			print_row(name, "(overridden above)");
		else if (!profile_read(&profile, path, &problem))
			print_row(name, problem->message);
		else
			print_row(name, profile.description ? profile.description : "");
		list_add(seen, name);
	}
}

void profiles_print_all(void)
{
	g_auto(GStrv) directories = search_directories(true);
	g_auto(GStrv) seen = NULL;

	for (char **directory = directories; *directory; directory++)
		print_directory(*directory, &seen);
}

static void print_value(const char *prefix, const char *value)
{
	g_autoptr(GString) text = g_string_new(NULL);

	text_append_printable(text, value);
	g_string_replace(text, "'", "''", 0);
	printf("%s '%s'\n", prefix, text->str);
}

static void print_setting(const struct settings *settings, const struct setting *setting)
{
	void *field = setting_field(settings, setting);
	g_autofree char *key = g_strconcat(setting->key, ":", NULL);

	if (setting->kind == SETTING_FLAG && *(gboolean *) field)
		printf("%s true\n", key);
	if (setting->kind == SETTING_TEXT && *(char **) field)
		print_value(key, *(char **) field);
	if (setting->kind != SETTING_LIST || !*(char ***) field)
		return;
	puts(key);
	for (char **item = *(char ***) field; *item; item++)
		print_value("  -", *item);
}

bool profiles_print_one(const char *name, GError **error)
{
	g_auto(GStrv) directories = search_directories(true);
	g_autofree char *path = find_profile(directories, name, NULL);
	g_auto(Settings) settings = { 0 };
	g_auto(Profile) profile = { 0 };

	if (!profiles_apply(&settings, (char *[]){ (char *) name, NULL }, error) || !path ||
	    !profile_read(&profile, path, error))
		return false;
	print_value("# from", path);
	for (guint i = 0; i < profile.includes->len; i++)
		print_value("# with",
			    g_array_index(profile.includes, struct profile_include, i).name);
	if (profile.description)
		print_value("desc:", profile.description);
	for (const struct setting *setting = setting_table; setting->key; setting++)
		print_setting(&settings, setting);
	return true;
}
