# SPDX-License-Identifier: MIT
# make bench runs every benchmark in turn; make bench-NAME runs tests/bench/NAME.sh alone.

BENCHMARKS := $(sort $(basename $(notdir $(wildcard tests/bench/*.sh))))
run_benchmark = echo "== $(1)" && THREADLINE_BUILD=$(abspath $(O)) tests/bench/$(1).sh && echo

.PHONY: bench $(BENCHMARKS:%=bench-%)

bench: all
	$(Q)set -e; for name in $(BENCHMARKS); do $(call run_benchmark,$$name) || exit; done

$(BENCHMARKS:%=bench-%): bench-%: all
	$(Q)$(call run_benchmark,$*)
