/* SPDX-License-Identifier: MIT */
/* Puts a process's fault into words. */
#include "cli/render/faults.h"

#include "cli/render/labels.h"

#include <inttypes.h>
#include <signal.h>

/* The other signals give the instruction as their address, and SI_KERNEL gives none. */
static bool has_address(const struct fault *fault)
{
	return (fault->signal == SIGSEGV || fault->signal == SIGBUS) && fault->code > 0 &&
	       fault->code != SI_KERNEL;
}

/* The instruction of an inlined call has the symbol of a caller, and the stack says more. */
static bool adds_to(const struct call_path *stack, const struct function *function)
{
	for (uint32_t i = 0; stack && i < stack->depth; i++)
		if (stack->functions[i] == function)
			return false;
	return function;
}

char *fault_label(const struct fault *fault, const struct call_path *stack)
{
	g_autofree char *signal = signal_label(fault->signal);
	g_autofree char *function =
		adds_to(stack, fault->function) ? function_label(fault->function) : NULL;
	GString *text = g_string_new(signal);

	if (has_address(fault))
		g_string_append_printf(text, " at address 0x%" PRIx64, fault->address);
	if (function)
		g_string_append_printf(text, " in %s", function);
	return g_string_free(text, FALSE);
}

char *death_label(const struct process *process, const struct call_path *stack)
{
	const struct fault *fault = process_fault(process);
	g_autofree char *signal = fault ? fault_label(fault, stack) : signal_label(process->signal);
	g_autofree char *who = fault && fault->thread ? thread_label(fault->thread) : NULL;

	if (who)
		return g_strdup_printf("%s faulted: %s", who, signal);
	return g_strdup_printf("Process %" PRId64
			       " died of %s; which thread faulted, if any, is unknown",
			       process->pid, signal);
}

void json_fault(struct json *json, const struct thread *thread)
{
	const struct fault *fault = process_fault(thread->process);

	if (thread->process->signal && !(fault && fault->thread))
		json_null(json, "faulted");
	else
		json_bool(json, "faulted", thread_faulted(thread));
	if (!fault || fault->thread != thread) {
		json_null(json, "fault");
		return;
	}

	g_autofree char *address = g_strdup_printf("0x%" PRIx64, fault->address);

	json_begin_object(json, "fault");
	json_int(json, "code", fault->code);
	json_string(json, "address", has_address(fault) ? address : NULL);
	json_string(json, "function", fault->function ? fault->function->name : NULL);
	json_end_object(json);
}
