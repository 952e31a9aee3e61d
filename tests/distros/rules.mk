# SPDX-License-Identifier: MIT
# make check-distros   the quick start and the tests, in a fresh root of each Debian release

DISTROS ?= bookworm trixie testing
# Not lint, as each release of clang-format and clang-tidy has opinions of its own.
DISTRO_STAGES ?= build unit e2e

# The copy in a root has no history, and one test installs from a clone.
DISTRO_SCRIPT = rm -rf build .git && WERROR=1 scripts/quickstart && scripts/test packages && \
	git init -q && git add . && git -c user.name=test -c user.email=test commit -qm copy && \
	scripts/test $(DISTRO_STAGES)

.PHONY: check-distros
check-distros:
	$(Q)failed=; for suite in $(DISTROS); do \
		echo "==== $$suite"; \
		tests/distros/in-root $$suite sh -c '$(DISTRO_SCRIPT)' || failed="$$failed $$suite"; \
	done; \
	[ -z "$$failed" ] || { echo "failed on:$$failed"; exit 1; }
