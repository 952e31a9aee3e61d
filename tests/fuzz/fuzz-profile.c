/* SPDX-License-Identifier: MIT */
/* Profiles: a file is refused with its name, or gives settings that a session can be planned on. */
#include "cli/session/plan/plan.h"
#include "cli/session/plan/profile-file.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_auto(Profile) profile = { 0 };
	g_auto(Plan) plan = { 0 };
	g_autoptr(GError) error = NULL;

	if (profile_parse(&profile, "the.profile", (const char *) data, size, &error))
		plan_recording(&plan, &profile.settings, true);
	else
		require(error && strstr(error->message, "the.profile"));
	return 0;
}
