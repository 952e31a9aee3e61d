# SPDX-License-Identifier: MIT
# make check-patched runs the tests of the library's behaviour on programs that are patched, not
# instrumented, once for each set of further flags.

PATCHED_TESTS := $(patsubst %,tests/e2e/%.bats,exact-stacks exact-processes filters flight killed late-start)
# -Os leaves no padding, so a guard on the stack makes the tiniest functions long enough to patch. It
# would also turn the tests' recursions into loops.
PATCHED_FLAGS := -g '-Os -fstack-protector-all -fno-optimize-sibling-calls' \
	-fcf-protection -fpatchable-function-entry=5 -fno-plt

.PHONY: check-patched
check-patched: all
	$(Q)set -e; for flag in $(PATCHED_FLAGS); do echo "== $$flag"; \
		THREADLINE_TEST_PATCHED="$$flag" THREADLINE_BUILD=$(abspath $(O)) scripts/run-bats $(PATCHED_TESTS); done
