/* SPDX-License-Identifier: MIT */
/* Takes demangled C++ names apart as text, since an imported trace has no mangled ones. */
#include "lib/format/names.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define ANONYMOUS "(anonymous namespace)"
#define DECLTYPE "decltype"
#define OPERATOR "operator"

static bool begins(const char *text, const char *prefix)
{
	return *text == *prefix && strncmp(text, prefix, strlen(prefix)) == 0;
}

/* isalnum() follows the program's locale. */
static bool is_word_character(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
	       c == '_';
}

/* The length of "operator<<", "operator()" or "operator unsigned int" at TEXT, else 0. */
static size_t operator_length(const char *name, const char *text)
{
	if (!begins(text, OPERATOR) || (text > name && (is_word_character(text[-1]))))
		return 0;

	const char *rest = text + strlen(OPERATOR);

	if (begins(rest, "()") || begins(rest, "[]")) {
		rest += 2;
	} else if (*rest == ' ') {
		rest += strcspn(rest, "(<");
	} else {
		/* A later '<' opens the template's arguments, as in "operator!=<int>". */
		rest += strspn(rest, "<");
		rest += strspn(rest, ">=!+-*/%^&|~,");
	}
	return rest - text + (begins(rest, " <") ? 1 : 0);
}

/* Only they are sure to pair up in an expression, such as "decltype ((a)<(b))". */
static const char *skip_parentheses(const char *text)
{
	for (int depth = 0; *text; text++) {
		depth += (*text == '(') - (*text == ')');
		if (depth == 0)
			return text + 1;
	}
	return NULL;
}

/* Just past the bracket that closes the one at TEXT, or NULL. */
static const char *skip_brackets(const char *name, const char *text)
{
	int depth = 0;

	do {
		size_t length = operator_length(name, text);

		if (length > 0) {
			text += length;
		} else if (*text != '(') {
			depth += !!strchr("<[{", *text) - !!strchr(">]}", *text);
			text++;
		} else if ((text = skip_parentheses(text)) && depth > 0) {
			text += strspn(text, "<"); /* as in "enable_if<(N)<(8), void>" */
		}
	} while (text && *text && depth > 0);
	return depth == 0 ? text : NULL;
}

/* Whether TEXT opens one, after the name that has been written from OUT to NEXT. */
static bool is_parameter_list(const char *out, const char *next, const char *text)
{
	size_t length = (size_t) (next - out);

	return *text == '(' && length > 0 &&
	       (length != strlen(DECLTYPE) || memcmp(out, DECLTYPE, length) != 0);
}

/* The end of what it wrote to OUT, or NULL if a bracket is not closed. */
static char *write_form(char *const out, const char *name, enum name_form form)
{
	char *next = out;

	for (const char *text = name, *end; *text; text = end) {
		size_t length =
			begins(text, ANONYMOUS) ? strlen(ANONYMOUS) : operator_length(name, text);

		end = length == 0 && strchr("<([{", *text) ? skip_brackets(name, text)
							   : text + (length ? length : 1);
		if (!end)
			return NULL;
		if (length > 0 || !strchr("<([{ ", *text) ||
		    (*text == '<' && form == NAME_QUALIFIED))
			next = mempcpy(next, text, (size_t) (end - text));
		else if (*text == '<' && form == NAME_TEMPLATE)
			next = stpcpy(next, "<>");
		else if (*text == '{')
			next = stpcpy(next, begins(text, "{lambda") ? "{lambda}" : "{}");
		else if (*text == ' ') /* What came before was the return type. */
			next = out;
		else if (is_parameter_list(out, next, text))
			/* Qualifiers follow, and perhaps a local name. */
			end = strstr(end, "::") ? strstr(end, "::") : "";
	}
	return next;
}

/* No part of a form is longer than what it stands for. */
char *name_shorten(const char *name, enum name_form form)
{
	char *out = strchr(name, '(') ? malloc(strlen(name) + 1) : NULL;
	char *end = out ? write_form(out, name, form) : NULL;

	if (!end || end == out) {
		free(out);
		return strdup(name);
	}
	while (end > out && end[-1] == ' ')
		end--;
	*end = '\0';
	return out;
}

/* What gcc and clang call the versions of a function with `target_clones`, as in ".avx2.0". */
static bool is_target_suffix(const char *suffix)
{
	static const char *const targets[] = {
		"default", "arch_*", "avx", "avx[0-9v]*", "sse", "sse[0-9]*",
		"ssse3",   "popcnt", "bmi", "bmi2",       "fma", "fma4",
		"mmx",     "cmov",   "aes", "pclmul",     "xop", "_M*",
	};
	char target[32];
	size_t length = strcspn(suffix, ".");

	if (length >= sizeof(target) || suffix[length + strspn(suffix + length, ".0123456789")])
		return false;
	*(char *) mempcpy(target, suffix, length) = '\0';
	for (size_t i = 0; i < sizeof(targets) / sizeof(*targets); i++)
		if (fnmatch(targets[i], target, 0) == 0)
			return true;
	return false;
}

size_t symbol_length(const char *symbol)
{
	static const char *const suffixes[] = { "@", ".lto_priv.", ".llvm." };
	const char *dot = strchr(symbol, '.');
	size_t length = dot && dot > symbol && is_target_suffix(dot + 1) ? (size_t) (dot - symbol)
									 : strlen(symbol);

	for (size_t i = 0; i < sizeof(suffixes) / sizeof(*suffixes) && !strchr(symbol, ' '); i++) {
		const char *suffix = strstr(symbol, suffixes[i]);

		if (suffix && suffix > symbol && (size_t) (suffix - symbol) < length)
			length = (size_t) (suffix - symbol);
	}
	return length;
}

static const char *parameters_of(const char *name)
{
	const char *at = strrchr(name, ')');

	for (int depth = 0; at && at > name; at--) {
		depth += (*at == ')') - (*at == '(');
		if (depth == 0)
			return at;
	}
	return name + strlen(name);
}

/* Only a template's name has a return type, which ends at the last space outside all brackets. */
static const char *after_return_type(const char *name, const char *end)
{
	const char *start = name;
	int depth = 0;

	if (end == name || end[-1] != '>')
		return name;
	for (const char *at = name; at < end; at++) {
		if (depth == 0 && strncmp(at, "operator", strlen("operator")) == 0)
			break;
		depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
		if (depth == 0 && *at == ' ')
			start = at + 1;
	}
	return start;
}

void function_names_init(struct function_names *names, const char *symbol, const char *name)
{
	*names = (struct function_names){ .symbol = symbol, .name = name };
	if (!strchr(name, '('))
		return;

	const char *end = parameters_of(name);
	const char *start = after_return_type(name, end);

	names->shorter[0] = name_shorten(name, NAME_BARE);
	names->shorter[1] = name_shorten(name, NAME_QUALIFIED);
	/* Unlike those, this keeps ABI tags, and what tells one lambda from another. */
	names->shorter[2] = strndup(start, (size_t) (end - start));
}

void function_names_deinit(struct function_names *names)
{
	for (size_t i = 0; i < sizeof(names->shorter) / sizeof(*names->shorter); i++)
		free(names->shorter[i]);
}

/* A name pasted as it is matches too, though "operator[]" is no glob for itself. */
static bool matches(const char *name, const char *glob)
{
	return name && (strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0);
}

bool function_names_match(const struct function_names *names, const char *glob)
{
	for (size_t i = 0; i < sizeof(names->shorter) / sizeof(*names->shorter); i++)
		if (matches(names->shorter[i], glob))
			return true;
	/* A mangled symbol is matched only on purpose: "*3*" is not meant for "_Z3foov". */
	return matches(names->name, glob) ||
	       ((begins(glob, "_Z") || begins(glob, "_R")) && matches(names->symbol, glob));
}
