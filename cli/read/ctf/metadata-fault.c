/* SPDX-License-Identifier: MIT */
/* Looks at the packets, the first line and the last declaration of a metadata file. */
#include "cli/read/ctf/metadata-fault.h"

#include "cli/read/ctf/layout.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The end of the comment or string that starts at TEXT, else TEXT; NULL if it has no end. */
static const char *skip_opaque(const char *text)
{
	if (text[0] == '/' && text[1] == '/')
		return strchrnul(text, '\n') - 1;
	if (text[0] == '/' && text[1] == '*') {
		const char *end = strstr(text + 2, "*/");

		return end ? end + 1 : NULL;
	}
	if (*text != '"')
		return text;
	for (text++; *text && *text != '"'; text++)
		text += *text == '\\' && text[1];
	return *text ? text : NULL;
}

/* Whether CTF 1.8 text stops before the semicolon that ends its last declaration. */
static bool ends_in_declaration(const char *text)
{
	bool unfinished = false;
	long depth = 0;

	for (; *text; text++) {
		const char *end = skip_opaque(text);

		if (!end)
			return true;
		depth += (*text == '{') - (*text == '}');
		if (end == text && !g_ascii_isspace(*text))
			unfinished = *text != ';';
		text = end;
	}
	return depth > 0 || unfinished;
}

static size_t count_lines(const char *text)
{
	size_t lines = 1;

	for (; (text = strchr(text, '\n')) && *++text; lines++)
		;
	return lines;
}

/* How the file shows that its end is missing, or that its packets are damaged; or NULL. */
static char *metadata_cut(const char *path)
{
	bool in_packets;
	g_autofree char *text = layout_metadata_text(path, &in_packets);
	off_t offset = layout_broken_metadata_packet(path);

	if (offset >= 0)
		return g_strdup_printf("it is cut short or damaged in its packet at byte %jd",
				       (intmax_t) offset);
	if (!text)
		return NULL;
	if (*text == *CTF2_SEPARATOR)
		return layout_json_depth(strrchr(text, *CTF2_SEPARATOR)) > 0
			       ? NULL
			       : g_strdup("it is cut short inside its last fragment");
	if (!ends_in_declaration(text))
		return NULL;
	return g_strdup_printf("it ends inside a declaration, on line %zu: it is cut short%s",
			       count_lines(text), in_packets ? "" : ", or lacks a '}' or ';'");
}

static bool matches(const char *text, const char *pattern)
{
	return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static const char *fault_of_start(const char *text)
{
	if (*text == *CTF2_SEPARATOR || g_str_has_prefix(text, CTF1_SIGNATURE))
		return NULL;
	if (*text && g_str_has_prefix(CTF1_SIGNATURE, text))
		return "it is cut short in its first line";
	if (g_str_has_prefix(text, BYTE_ORDER_MARK) || g_str_has_prefix(text, "\xff\xfe") ||
	    g_str_has_prefix(text, "\xfe\xff"))
		return "it begins with a byte-order mark; save it as UTF-8 without one";
	if (g_str_has_prefix(text, "/* CTF "))
		return "its first line gives another version than '" CTF1_SIGNATURE " */'";
	if (strstr(text, CTF1_SIGNATURE))
		return "'" CTF1_SIGNATURE " */' must be its very first text";
	if (matches(text, "\\btrace\\s*\\{|\\btypealias\\b"))
		return "it lacks the first line of CTF metadata, '" CTF1_SIGNATURE " */'; add that";
	if (strstr(text, "\"preamble\""))
		return "it looks like CTF 2, but lacks the byte 0x1e before each fragment";
	return "it is not CTF metadata: expected packets, or the first line '" CTF1_SIGNATURE
	       " */'";
}

char *metadata_fault(const char *path)
{
	struct stat status;
	bool in_packets;

	if (access(path, R_OK) != 0 || stat(path, &status) != 0)
		return g_strdup_printf("it cannot be opened: %s", g_strerror(errno));
	if (status.st_size == 0)
		return g_strdup("it is empty");

	g_autofree char *text = layout_metadata_text(path, &in_packets);
	const char *fault = text && !in_packets ? fault_of_start(text) : NULL;

	return fault && layout_broken_metadata_packet(path) < 0 ? g_strdup(fault)
								: metadata_cut(path);
}

const char *metadata_slip(const char *path, bool crashed)
{
	bool in_packets;
	g_autofree char *text = layout_metadata_text(path, &in_packets);

	if (!text || *text == *CTF2_SEPARATOR)
		return NULL;
	if (!matches(text, "\\btrace\\b"))
		return "it has no 'trace' block, which gives the version and the byte order";
	if (matches(text, "=\\s*\\xe2\\x80[\\x98-\\x9f]"))
		return "it has a typographic quote where \" belongs";
	if (crashed && matches(text, "\\bclock\\s*\\{(?:(?!\\bfreq\\s*=)[^}])*+\\}"))
		return "a clock has no 'freq', which libbabeltrace2 needs; add 'freq = 1000000000;'";
	if (crashed && !in_packets && matches(text, "\\bvariant\\s*\\w*\\s*<"))
		return "libbabeltrace2 crashes on it, as it does if a variant has a field that is no label of its enum";
	return NULL;
}

char *metadata_usable_text(const char *path)
{
	g_autofree char *cut = metadata_cut(path);
	bool in_packets;

	return cut ? layout_whole_metadata(path) : layout_metadata_text(path, &in_packets);
}
