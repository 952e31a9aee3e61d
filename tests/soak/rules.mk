# SPDX-License-Identifier: MIT
# make soak   threads, forks, signals, attaches and snapshots for SOAK_SECONDS

SOAK_SECONDS ?= 600

.PHONY: soak
soak: all
	$(Q)SOAK_SECONDS=$(SOAK_SECONDS) THREADLINE_BUILD=$(abspath $(O)) bats --tap tests/soak
