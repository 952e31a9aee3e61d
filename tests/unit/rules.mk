# SPDX-License-Identifier: MIT
# Unit tests of the preload link the files that they test.

$(O)/tests/test-config: $(call objects,obj,lib/preload/base/config.c)
$(O)/tests/test-match: $(call objects,obj,lib/preload/elf/match.c)
