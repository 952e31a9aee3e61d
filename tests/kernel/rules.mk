# SPDX-License-Identifier: MIT
# make check-kernel: proves --kernel under QEMU. The first run downloads and builds the guest.

GUEST ?= $(O)/guest

.PHONY: check-kernel
check-kernel: all $(GUEST)/vmlinuz
	$(Q)GUEST=$(abspath $(GUEST)) THREADLINE_BUILD=$(abspath $(O)) bats tests/kernel

$(GUEST)/vmlinuz:
	$(Q)env -u MAKEFLAGS -u O -u V -u CFLAGS tests/kernel/build-guest.sh $(GUEST)
