/* SPDX-License-Identifier: MIT */
/* A plugin that answers 3, after one call of INNER. Other macros add one habit each. */
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <stddef.h>

#ifndef INNER
#define INNER inner
#endif

int plug_main(void);

static int INNER(void)
{
	return 3;
}

#ifdef CONSTRUCTOR
__attribute__((constructor)) static void construct(void)
{
}
#endif

#ifdef OWN_HOOKS
#define HOOK __attribute__((no_instrument_function, noinline, visibility(OWN_HOOKS))) void

static volatile int depth;

HOOK __cyg_profile_func_enter(void *function, void *call_site)
{
	depth += function != call_site;
}

HOOK __cyg_profile_func_exit(void *function, void *call_site)
{
	depth -= function != call_site;
}
#endif

#if defined(THREAD)
static void *work(void *result)
{
	*(int *) result = INNER();
	return NULL;
}

/* A new key has no value, whatever keys another libc in the process has handed out. */
int plug_main(void)
{
	pthread_t thread;
	pthread_key_t key;
	int result = 0;

	for (int i = 0; i < 8; i++)
		if (pthread_key_create(&key, NULL) != 0 || pthread_getspecific(key))
			return -1;
	return pthread_create(&thread, NULL, work, &result) || pthread_join(thread, NULL) ? -1
											  : result;
}
#elif defined(NESTED)
int plug_main(void)
{
	void *plugin = dlopen(NESTED, RTLD_LAZY);
	int result = ((int (*)(void)) dlsym(plugin, "plug_main"))();

	return dlclose(plugin) + result + INNER() - 3;
}
#elif defined(JUMP)
static void leave(jmp_buf *back)
{
	longjmp(*back, 1);
}

int plug_main(void)
{
	jmp_buf back;

	if (!setjmp(back))
		leave(&back);
	return INNER();
}
#else
int plug_main(void)
{
	return INNER();
}
#endif
