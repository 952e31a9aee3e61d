/* SPDX-License-Identifier: MIT */
/* A library or plugin with a constructor and a destructor. NAME prefixes its functions. */
#include "truth.h"

#define JOIN(a, b) a##b
#define NAMED_AS(prefix, suffix) JOIN(prefix, suffix)
#define NAMED(suffix) NAMED_AS(NAME, suffix)

/* More calls than a batch holds. */
#define CALLS 4000

static void NAMED(_work)(const struct at *from)
{
	ENTER(from);
	LEAVE();
}

__attribute__((constructor)) static void NAMED(_begin)(void)
{
	ENTER(&anywhere);
	for (int i = 0; i < CALLS; i++)
		NAMED(_work)(&here);
	LEAVE();
}

__attribute__((destructor)) static void NAMED(_end)(void)
{
	ENTER(&anywhere);
	for (int i = 0; i < CALLS; i++)
		NAMED(_work)(&here);
	LEAVE();
}

void NAMED(_run)(const struct at *from);

void NAMED(_run)(const struct at *from)
{
	ENTER(from);
	NAMED(_work)(&here);
	LEAVE();
}
