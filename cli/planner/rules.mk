# SPDX-License-Identifier: MIT
# The planner, a program of its own: each patched process runs it, so it must start quickly.

PLANNER := $(O)/lib/threadline-planner

cli: $(PLANNER)

$(PLANNER): $(O)/obj/cli/planner/main.o $(CLI_ARCHIVE)
	$(call link)
