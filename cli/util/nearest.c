/* SPDX-License-Identifier: MIT */
/* Ranks names by the typing errors between a pattern and their most similar part. */
#include "cli/util/nearest.h"

#include <stdbool.h>
#include <string.h>

#define SUGGESTIONS 3
/* Of a longer pattern, only the end is compared. */
#define MAX_WORD 64
#define LETTERS_PER_ERROR 4
/* Below this length, a misspelt word resembles a part of nearly any name. */
#define DISTINCT_WORD 7

struct candidate {
	char *name;
	size_t errors, surplus; /* the second is the difference in length */
};

struct nearest {
	char *text;            /* the pattern without its wildcards and parameters */
	const char *whole;     /* its end */
	const char *last_part; /* what follows its last colon */
	struct candidate best[SUGGESTIONS + 1];
	size_t count;
};

static const char *last_part(const char *name)
{
	const char *colon = strrchr(name, ':');

	return colon ? colon + 1 : name;
}

struct nearest *nearest_create(const char *pattern)
{
	struct nearest *nearest = g_new0(struct nearest, 1);
	GString *text = g_string_new(NULL);

	for (const char *c = pattern; *c && (*c != '(' || c == pattern); c++)
		if (!strchr("*?\\", *c))
			g_string_append_c(text, g_ascii_tolower(*c));
	nearest->whole = text->str + text->len - MIN(text->len, MAX_WORD);
	nearest->last_part = last_part(nearest->whole);
	nearest->text = g_string_free(text, FALSE);
	return nearest;
}

void nearest_destroy(struct nearest *nearest)
{
	for (size_t i = 0; i < nearest->count; i++)
		g_free(nearest->best[i].name);
	g_free(nearest->text);
	g_free(nearest);
}

/* The fewest insertions, deletions, changes and swaps that make WORD a part of NAME. */
static size_t errors_within(const char *word, size_t length, const char *name)
{
	size_t columns[3][MAX_WORD + 1], least = length;

	for (size_t i = 0; i <= length; i++)
		columns[0][i] = i;
	for (size_t at = 0; name[at]; at++) {
		const size_t *before = columns[at % 3], *earlier = columns[(at + 2) % 3];
		size_t *now = columns[(at + 1) % 3];
		char letter = g_ascii_tolower(name[at]);

		now[0] = 0;
		for (size_t i = 1; i <= length; i++) {
			now[i] = MIN(MIN(before[i], now[i - 1]) + 1,
				     before[i - 1] + (word[i - 1] != letter));
			if (i > 1 && at > 0 && word[i - 2] == letter &&
			    word[i - 1] == g_ascii_tolower(name[at - 1]))
				now[i] = MIN(now[i], earlier[i - 2] + 1);
		}
		least = MIN(least, now[length]);
	}
	return least;
}

static bool resembles(const char *word, const char *name, struct candidate *candidate)
{
	size_t length = strlen(word), other = strlen(name);

	candidate->errors = errors_within(word, length, name);
	candidate->surplus = MAX(length, other) - MIN(length, other);
	return length > 1 && candidate->errors <= length / LETTERS_PER_ERROR &&
	       (candidate->errors == 0 || length >= DISTINCT_WORD || candidate->surplus <= 1);
}

static bool is_better(const struct candidate *a, const struct candidate *b)
{
	if (a->errors != b->errors)
		return a->errors < b->errors;
	return a->surplus != b->surplus ? a->surplus < b->surplus : strcmp(a->name, b->name) < 0;
}

void nearest_offer(struct nearest *nearest, const char *name)
{
	struct candidate candidate, *best = nearest->best;
	size_t place = nearest->count;

	if (!resembles(nearest->whole, name, &candidate)) {
		if (!resembles(nearest->last_part, last_part(name), &candidate))
			return;
		/* Wrong scopes count as two errors. */
		candidate.errors += nearest->last_part != nearest->whole ? 2 : 0;
	}
	for (size_t i = 0; i < nearest->count; i++)
		if (strcmp(best[i].name, name) == 0)
			return;
	candidate.name = g_strdup(name);
	for (; place > 0 && is_better(&candidate, &best[place - 1]); place--)
		best[place] = best[place - 1];
	best[place] = candidate;
	if (++nearest->count > SUGGESTIONS)
		g_free(best[--nearest->count].name);
}

char *nearest_suggestion(const struct nearest *nearest)
{
	GString *text = g_string_new(NULL);
	size_t count = 0;

	while (count < nearest->count && nearest->best[count].errors == nearest->best[0].errors)
		count++;
	for (size_t i = 0; i < count; i++) {
		bool last = i + 1 == count;
		const char *joint = last ? " or" : ",";

		g_string_append_printf(text, "%s '%s'%s", i ? joint : "; did you mean",
				       nearest->best[i].name, last ? "?" : "");
	}
	return g_string_free(text, FALSE);
}
