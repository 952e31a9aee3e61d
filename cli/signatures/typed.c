/* SPDX-License-Identifier: MIT */
/* A declaration is a bag of words and stars, so C's own spellings work, and shorter ones. */
#include "cli/signatures/typed.h"

#include "cli/util/error.h"

#include <string.h>

#define POINTER_SIZE 8
#define STRUCTURE_MAX (1 << 20)
#define WORD_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

static const struct {
	const char *words;
	enum captured_type type;
	uint8_t size;
} known_types[] = {
	{ "void", CAPTURED_END, 0 },
	{ "bool _Bool", CAPTURED_BOOLEAN, 1 },
	{ "char i8 s8 int8 int8_t", CAPTURED_SIGNED, 1 },
	{ "short i16 s16 int16 int16_t", CAPTURED_SIGNED, 2 },
	{ "int i32 s32 int32 int32_t pid_t clockid_t wchar_t", CAPTURED_SIGNED, 4 },
	{ "long i64 s64 int64 int64_t ssize_t off_t time_t intptr_t ptrdiff_t", CAPTURED_SIGNED,
	  8 },
	{ "i128 __int128", CAPTURED_SIGNED, 16 },
	{ "u8 uint8 uint8_t uchar", CAPTURED_UNSIGNED, 1 },
	{ "u16 uint16 uint16_t ushort", CAPTURED_UNSIGNED, 2 },
	{ "u32 uint32 uint32_t uint mode_t uid_t gid_t socklen_t", CAPTURED_UNSIGNED, 4 },
	{ "u64 uint64 uint64_t ulong size_t uintptr_t", CAPTURED_UNSIGNED, 8 },
	{ "u128", CAPTURED_UNSIGNED, 16 },
	{ "float f32", CAPTURED_FLOAT, 4 },
	{ "double f64", CAPTURED_FLOAT, 8 },
	{ "str string", CAPTURED_STRING, POINTER_SIZE },
	{ "ptr pointer", CAPTURED_POINTER, POINTER_SIZE },
	{ "_", CAPTURED_UNKNOWN, POINTER_SIZE },
};

struct declaration {
	char *name;
	char *stranger; /* a word that is no known type, and so must be pointed to */
	int known;      /* an index in known_types, or -1 */
	bool is_signed, is_unsigned, is_long, is_char, expects_tag;
	unsigned int stars;
	uint64_t structure_size;
};

static void declaration_clear(struct declaration *declaration)
{
	g_free(declaration->name);
	g_free(declaration->stranger);
}

typedef struct declaration Declaration;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Declaration, declaration_clear)

static bool is_among(const char *word, const char *words)
{
	size_t size = strlen(word);

	for (const char *at = words; size && (at = strstr(at, word)); at++)
		if ((at == words || at[-1] == ' ') && (at[size] == ' ' || !at[size]))
			return true;
	return false;
}

const char *libc_types(const char *symbol)
{
	const struct libc_function *function = libc_functions;

	while (function->symbols && !is_among(symbol, function->symbols))
		function++;
	return function->types;
}

static int find_type(const char *word)
{
	for (size_t i = 0; i < G_N_ELEMENTS(known_types); i++)
		if (is_among(word, known_types[i].words))
			return (int) i;
	return -1;
}

/* Of "unsigned", "long" and their kind, which combine. False for any other word. */
static bool take_modifier(struct declaration *declaration, const char *word)
{
	declaration->is_signed |= strcmp(word, "signed") == 0;
	declaration->is_unsigned |= strcmp(word, "unsigned") == 0;
	declaration->is_long |= strcmp(word, "long") == 0;
	if (is_among(word, "struct union class enum")) {
		declaration->expects_tag = true;
		declaration->known = word[0] == 'e' ? find_type("int") : -1;
		return true;
	}
	return is_among(word, "const volatile restrict __restrict signed unsigned long");
}

static bool take_word(struct declaration *declaration, const char *word)
{
	bool has_base = declaration->known >= 0 || declaration->stranger || declaration->stars ||
			declaration->structure_size;
	bool has_modifier =
		declaration->is_signed || declaration->is_unsigned || declaration->is_long;

	if (declaration->name)
		return false;
	if (declaration->expects_tag) {
		declaration->expects_tag = false;
		declaration->stranger = declaration->known < 0 ? g_strdup(word) : NULL;
	} else if (take_modifier(declaration, word) || (has_base && strcmp(word, "int") == 0)) {
		return !has_base || strcmp(word, "int") != 0 ||
		       declaration->known == find_type("short");
	} else if (has_base ||
		   (has_modifier && !is_among(word, "char short int double __int128"))) {
		declaration->name = g_strdup(word);
		return !is_among(word, "char short double float void");
	} else {
		declaration->known = find_type(word);
		declaration->is_char = strcmp(word, "char") == 0;
		declaration->stranger = declaration->known < 0 ? g_strdup(word) : NULL;
	}
	return true;
}

/* Returns the end of the token at TEXT, or NULL if it cannot stand there. */
static const char *take_token(struct declaration *declaration, const char *text)
{
	size_t length = strspn(text, WORD_CHARACTERS);
	g_autofree char *word = g_strndup(text, length);
	char *end;

	if (g_ascii_isspace(*text))
		return text + 1;
	if (*text == '[' && declaration->expects_tag) {
		declaration->expects_tag = false;
		declaration->structure_size = g_ascii_strtoull(text + 1, &end, 10);
		return *end == ']' && declaration->structure_size ? end + 1 : NULL;
	}
	if (g_str_has_prefix(text, "[]") ||
	    ((*text == '*' || *text == '&') && !declaration->name)) {
		declaration->stars++;
		declaration->is_char &= *text != '&';
		return text + 1 + (*text == '[');
	}
	return length && take_word(declaration, word) ? text + length : NULL;
}

static struct shape shape_of(const struct declaration *declaration)
{
	int known = declaration->known >= 0 ? declaration->known : find_type("int");
	enum captured_type type = known_types[known].type;
	uint64_t size = known_types[known].size;
	bool is_string = declaration->is_char && declaration->stars == 1 &&
			 !declaration->is_signed && !declaration->is_unsigned;

	if (declaration->stars)
		return shape_of_scalar(is_string ? CAPTURED_STRING : CAPTURED_POINTER,
				       POINTER_SIZE);
	if (declaration->structure_size)
		return shape_of_memory(declaration->structure_size, 1);
	if (type == CAPTURED_END)
		return (struct shape){ .shown_as = CAPTURED_END };
	return shape_of_scalar(
		declaration->is_unsigned && type == CAPTURED_SIGNED ? CAPTURED_UNSIGNED : type,
		declaration->is_long ? 2 * size : size);
}

static bool parse_declaration(const char *text, struct declaration *declaration, GError **error)
{
	declaration->known = -1;
	for (const char *at = text, *next; *at; at = next)
		if (!(next = take_token(declaration, at)))
			return fail_usage(error, "unexpected '%s' in '%s'; %s", at, text,
					  *at == '(' ? "give ptr for a pointer to a function"
						     : "write TYPES as in 'str path, int -> long'");
	if (declaration->stranger && !declaration->stars)
		return fail_usage(
			error,
			"'%s' is no known type; give one such as int, long, u8, size_t, bool, "
			"double, str or ptr, or _ to pass over an argument",
			declaration->stranger);
	if (declaration->structure_size && (declaration->structure_size <= REGISTER_PAIR_SIZE ||
					    declaration->structure_size > STRUCTURE_MAX))
		return fail_usage(
			error,
			"'%s': the size must be from 17 to %d; give a smaller structure as a _ "
			"or a double for each 8 bytes",
			text, STRUCTURE_MAX);
	if (declaration->known < 0 && !declaration->stranger && !declaration->structure_size &&
	    !declaration->is_signed && !declaration->is_unsigned && !declaration->is_long)
		return fail_usage(error, "a type is missing%s%s%s", *text ? " in '" : "", text,
				  *text ? "'" : "");
	if (shape_of(declaration).doubtful ||
	    (declaration->is_long && declaration->known >= 0 &&
	     declaration->known != find_type("int") && declaration->known != find_type("double")))
		return fail_usage(error, "'%s' is no type", text);
	return true;
}

static bool parse_parameters(struct prototype *prototype, char *text, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(g_strstrip(text), ",", -1);

	for (char **part = parts; *part; part++) {
		g_auto(Declaration) declaration = { 0 };

		if (strcmp(g_strstrip(*part), "...") == 0 && !part[1])
			break;
		if (!parse_declaration(*part, &declaration, error))
			return false;
		if (shape_of(&declaration).shown_as != CAPTURED_END)
			prototype_add(prototype, declaration.name, shape_of(&declaration));
		else if (part != parts || part[1])
			return fail_usage(error, "an argument cannot be void");
	}
	return true;
}

/* Cuts "A, B -> R", "(A, B) -> R" or "R (A, B)" in two. Returns the first; *RESULT may be NULL. */
static char *split(char *text, char **result)
{
	char *arrow = strstr(text, "->"), *open = strchr(text, '(');

	*result = arrow ? arrow + 2 : NULL;
	if (arrow)
		*arrow = '\0';
	g_strchomp(text);
	if (!open || (arrow && open > arrow) || !g_str_has_suffix(text, ")"))
		return text;
	if (text + strspn(text, " ") != open) {
		if (arrow)
			return text;
		*result = text;
	}
	text[strlen(text) - 1] = '\0';
	*open = '\0';
	return open + 1;
}

struct prototype *prototype_parse(const char *text, GError **error)
{
	g_autoptr(Prototype) prototype = prototype_create();
	g_auto(Declaration) declaration = { 0 };
	g_autofree char *copy = g_strdup(text);
	char *result, *parameters = split(copy, &result);

	if (!parse_parameters(prototype, parameters, error) ||
	    (result && !parse_declaration(g_strstrip(result), &declaration, error)))
		return NULL;
	if (result)
		prototype->result.shape = shape_of(&declaration);
	prototype_place(prototype);
	return g_steal_pointer(&prototype);
}
