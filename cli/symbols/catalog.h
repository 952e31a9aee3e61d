/* SPDX-License-Identifier: MIT */
/* The functions and tracepoints of a program and its libraries, from their files alone. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct catalog_module {
	char *path;
	GPtrArray *functions; /* the symbols that the library's filters will see */
	GPtrArray *events;    /* as "provider:name" */
	bool stripped, instrumented;
	bool hides_events; /* it has tracepoints whose names are not known */
	bool demangles;
	bool opens_libraries, runs_programs; /* it imports a function that does */
	bool uses_lttng;

	GStringChunk *strings; /* its own */
};

/*
 * Both give struct catalog_module, the executable first; or NULL if the modules cannot be told, as
 * for a script. PRELOADS, which may be NULL, are loaded with the program. It is not run.
 */
GPtrArray *catalog_of_program(const char *path, char *const *preloads);
GPtrArray *catalog_of_process(pid_t pid);

/* Whether a program runs others through the function of this name. */
bool catalog_is_launcher(const char *import);
