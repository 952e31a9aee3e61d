/* SPDX-License-Identifier: MIT */
/* Splits and joins the text of a command. */
#include "cli/model/command.h"

void process_set_command(struct process *process, const char *text, bool cut)
{
	g_strfreev((char **) g_steal_pointer(&process->command));
	process->command_cut = cut;
	if (!text || !*text)
		return;

	g_autoptr(GString) argument = g_string_new(NULL);
	GPtrArray *arguments = g_ptr_array_new();

	for (; *text; text++) {
		bool is_end = *text == ' ';

		text += *text == '\\' && text[1];
		if (!is_end)
			g_string_append_c(argument, *text);
		/* A text that was cut may end inside an argument. */
		if (is_end || !text[1]) {
			g_ptr_array_add(arguments, g_strdup(argument->str));
			g_string_truncate(argument, 0);
		}
	}
	g_ptr_array_add(arguments, NULL);
	process->command = (const char *const *) g_ptr_array_free(arguments, FALSE);
}

char *process_command_text(const struct process *process)
{
	GString *text = g_string_new(NULL);

	for (const char *const *argument = process->command; argument && *argument; argument++) {
		for (const char *at = *argument; *at; at++) {
			if (*at == ' ' || *at == '\\')
				g_string_append_c(text, '\\');
			g_string_append_c(text, *at);
		}
		g_string_append_c(text, ' ');
	}
	return g_string_free(text, FALSE);
}
