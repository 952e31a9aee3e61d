/* SPDX-License-Identifier: MIT */
/* A plugin that calls back into its host, through a function that it does not export. */

__attribute__((noipa)) static void plugin_relays(void (*callback)(void))
{
	callback();
	__asm__ volatile("");
}

void plugin_calls(void (*callback)(void))
{
	plugin_relays(callback);
	__asm__ volatile("");
}
