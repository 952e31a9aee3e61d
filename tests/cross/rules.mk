# SPDX-License-Identifier: MIT
# make check-aarch64   cross-builds the libraries, and runs their tests under qemu-user

SYSROOT = $(abspath $(O))/sysroot-aarch64
SYSROOT_LIB = $(SYSROOT)/usr/lib/aarch64-linux-gnu
LIBRARY_TESTS := $(patsubst tests/unit/%.c,$(O)/library-tests/%, \
	$(wildcard $(foreach name,batch config match units,tests/unit/test-$(name).c)))

.PHONY: check-aarch64 library-tests
check-aarch64: $(SYSROOT)/complete
	$(Q)PKG_CONFIG_LIBDIR=$(SYSROOT_LIB)/pkgconfig PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) \
		$(MAKE) --no-print-directory O=$(O)/aarch64 CC=aarch64-linux-gnu-gcc WERROR=1 \
		CPPFLAGS='-isystem $(SYSROOT)/usr/include' \
		LDFLAGS='-L$(SYSROOT_LIB) -Wl,-rpath-link,$(SYSROOT_LIB)' lib library-tests
	$(Q)SYSROOT_LIB=$(SYSROOT_LIB) THREADLINE_BUILD=$(abspath $(O))/aarch64 bats tests/cross

$(SYSROOT)/complete:
	$(Q)tests/cross/make-sysroot $(@D)

# The library's unit tests, linked with nothing of the command's.
library-tests: $(LIBRARY_TESTS)

$(O)/library-tests/%: $(O)/pic/tests/unit/%.o $(call objects,pic,$(FORMAT_SOURCES) lib/preload/base/config.c \
		lib/preload/elf/match.c)
	$(call say,LD,$@)
	@mkdir -p $(@D)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lcmocka
