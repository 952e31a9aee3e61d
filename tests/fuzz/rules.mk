# SPDX-License-Identifier: MIT
# make sanitized   builds the command, unit tests and fuzzers with clang, ASan and UBSan
# make fuzz        runs each fuzzer for FUZZ_SECONDS; make fuzz-NAME runs one

FUZZ_SECONDS ?= 600
FUZZERS := $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/fuzz-*.c))
SANITIZED_CFLAGS := -O1 -gline-tables-only -fno-omit-frame-pointer \
	-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all

.PHONY: sanitized fuzzers fuzz $(FUZZERS)
sanitized:
	$(Q)$(MAKE) --no-print-directory O=$(O)/sanitized CC=clang CFLAGS='$(SANITIZED_CFLAGS)' \
		all unit-tests fuzzers

fuzz: $(FUZZERS)
$(FUZZERS): fuzz-%: sanitized
	$(Q)tests/fuzz/run $(O)/sanitized $* -max_total_time=$(FUZZ_SECONDS)

fuzzers: $(addprefix $(O)/tests/,$(FUZZERS) dump-records)

$(O)/tests/fuzz-config: $(call objects,obj,lib/preload/base/config.c lib/preload/elf/match.c)
$(O)/tests/fuzz-events $(O)/tests/fuzz-inspect: $(call objects,obj,$(wildcard cli/cmd/*.c))
$(O)/tests/fuzz-spool: $(call objects,obj,tests/fuzz/spool-writer.c \
	$(patsubst %,cli/collector/%.c,arena carried facts intake member names queue slot sweep tallies))

$(O)/tests/fuzz-inspect: FUZZ_LDFLAGS := -Wl,--wrap=_exit,--wrap=__sanitizer_cov_8bit_counters_init
$(O)/tests/fuzz-spool: FUZZ_LDFLAGS := \
	-Wl,--wrap=monotonic_ns,--wrap=process_status_read,--wrap=thread_status_read

$(O)/tests/fuzz-%: $(O)/obj/tests/fuzz/fuzz-%.o $(CLI_ARCHIVE)
	$(call link,-fsanitize=fuzzer $(FUZZ_LDFLAGS))

$(O)/tests/dump-records: $(O)/obj/tests/fuzz/dump-records.o $(CLI_ARCHIVE)
	$(call link)
