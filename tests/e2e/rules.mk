# SPDX-License-Identifier: MIT
# make check-patched runs the tests of the library's behaviour on programs that are patched, not
# instrumented, once for each set of further flags.

PATCHED_TESTS := $(patsubst %,tests/e2e/%.bats,exact-stacks exact-processes filters flight killed late-start)
PATCHED_FLAGS := -g -Os -fcf-protection -fpatchable-function-entry=5 -fno-plt

.PHONY: check-patched
check-patched: all
	$(Q)set -e; for flag in $(PATCHED_FLAGS); do echo "== $$flag"; \
		THREADLINE_TEST_PATCHED=$$flag THREADLINE_BUILD=$(abspath $(O)) scripts/run-bats $(PATCHED_TESTS); done
