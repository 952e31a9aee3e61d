/* SPDX-License-Identifier: MIT */
/*
 * Fills the {{slots}} of page/index.html. All that comes from a trace is inside the base64 of its
 * tables, so no name ever meets the HTML parser.
 */
#include "cli/view/html.h"

#include <string.h>

#define SHA256_BYTES 32
/* The one script that is not a module. */
#define START_SCRIPT "start.js"

static const char *file_text(const char *name)
{
	const struct page_file *file = page_files;

	while (strcmp(file->name, name) != 0)
		file++;
	return file->text;
}

/* A data: URL has no directory for "./name.js" to be relative to, hence the "page/" prefix. */
static GString *script_text(const char *name)
{
	GString *source = g_string_new(file_text(name));

	g_string_replace(source, "\"./", "\"page/", 0);
	return source;
}

/* Each module becomes a data: URL, so the browser links them and the build needs no bundler. */
static char *import_map(void)
{
	GString *map = g_string_new("{\"imports\":{");

	for (const struct page_file *file = page_files; file->name; file++) {
		if (!g_str_has_suffix(file->name, ".js") || g_str_equal(file->name, START_SCRIPT))
			continue;

		g_autoptr(GString) source = script_text(file->name);

		g_string_append_printf(source, "//# sourceURL=%s\n", file->name);

		g_autofree char *code = g_base64_encode((const guchar *) source->str, source->len);

		g_string_append_printf(map, "\n\"page/%s\":\"data:text/javascript;base64,%s\",",
				       file->name, code);
	}
	g_string_truncate(map, map->len - 1);
	g_string_append(map, "}}");
	return g_string_free(map, FALSE);
}

static char *style_sheet(void)
{
	GString *style = g_string_new(NULL);

	for (const struct page_file *file = page_files; file->name; file++) {
		if (g_str_has_suffix(file->name, ".css"))
			g_string_append(style, file->text);
	}
	return g_string_free(style, FALSE);
}

/* How a content security policy names an inline script that may run. */
static char *script_hash(const char *script)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
	guint8 hash[SHA256_BYTES];
	gsize size = sizeof(hash);

	g_checksum_update(checksum, (const guchar *) script, -1);
	g_checksum_get_digest(checksum, hash, &size);
	return g_base64_encode(hash, size);
}

void html_write(FILE *out, GBytes *tables)
{
	g_autoptr(GString) start = script_text(START_SCRIPT);
	g_autoptr(GString) page = g_string_new(file_text("index.html"));
	g_autofree char *style = style_sheet();
	g_autofree char *map = import_map();
	g_autofree char *map_hash = script_hash(map);
	g_autofree char *start_hash = script_hash(start->str);
	g_autofree char *data =
		g_base64_encode(g_bytes_get_data(tables, NULL), g_bytes_get_size(tables));

	g_string_replace(page, "{{style}}", style, 1);
	g_string_replace(page, "{{map}}", map, 1);
	g_string_replace(page, "{{map-hash}}", map_hash, 1);
	g_string_replace(page, "{{start}}", start->str, 1);
	g_string_replace(page, "{{start-hash}}", start_hash, 1);
	g_string_replace(page, "{{tables}}", data, 1);
	fwrite(page->str, 1, page->len, out);
}

bool html_is_page(const char *path)
{
	const char *template = file_text("index.html");
	size_t length = strstr(template, "<html") - template;
	g_autofree char *head = g_malloc(length);
	FILE *file = fopen(path, "re");
	bool same = file && fread(head, length, 1, file) == 1 && !memcmp(head, template, length);

	if (file)
		fclose(file);
	return same;
}
