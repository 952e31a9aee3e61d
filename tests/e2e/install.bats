# SPDX-License-Identifier: MIT
# Installed from a clone or from the Debian package, the product works for an ordinary user.

load helpers
load lttng

# There are 25,997 primes below 300,000. The example tests every number, and each prime plus two.
PRIMES=25997
TESTS=$((300000 + PRIMES))

setup() {
	enter_scratch
	cp "$ROOT/docs/examples/primes.c" .
	become_ordinary_user
	rm -rf product
}

teardown() {
	leave_ordinary_user
}

# make_here ARG...: in the tree under test, which is built already.
make_here() {
	timeout 300 make -s -C "$ROOT" V=1 O="${BUILD#"$ROOT"/}" "$@"
}

# does_its_job PREFIX
does_its_job() {
	# shellcheck disable=SC2034 # for threadline()
	THREADLINE=$1/bin/threadline
	# shellcheck disable=SC2046 # a list of flags
	cc -g -pthread $(PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags threadline) -o primes primes.c
	run -0 threadline record --waits -p libc ./primes
	contains "$output" "$PRIMES primes"
	contains "$output" "nothing lost"
	same "$(threadline report --json | jq '.functions[] | select(.name == "is_prime").calls')" "$TESTS"
	same "$(threadline tree --json | jq -r '.threads | INDEX(.id) as $by |
		map(select(.parent) | "\($by[.parent | tostring].name)>\(.name)") | sort | join(" ")')" \
		"planner>worker-0 planner>worker-1 planner>worker-2 primes>planner"
	threadline view -o page.html
	contains "$(MANPATH=$1/share/man man -w threadline-record libthreadline)" "$1/share/man/man7/"
}

@test "installed from a clone that is then deleted, it records for an ordinary user" {
	git -C "$ROOT" rev-parse HEAD >/dev/null 2>&1 || skip "the source is not a git repository"
	git -c safe.directory='*' clone --quiet --depth 1 "file://$ROOT" clone
	# Optimising would double the time, and prove nothing here.
	(umask 077 && timeout 900 make -s -C clone -j"$(nproc)" V=1 CFLAGS=-O0 install PREFIX="$PWD/opt")
	rm -rf clone
	does_its_job "$PWD/opt"
}

@test "the Debian package depends on what it uses, and records for an ordinary user" {
	command -v dpkg-deb >/dev/null || skip "this is no Debian system"
	make_here deb
	local package=("$BUILD"/threadline_"$(threadline_version)"_*.deb) depends library owner
	dpkg-deb --extract "${package[0]}" root
	depends=", $(dpkg-deb --field "${package[0]}" Depends | sed 's/ ([^)]*)//g'),"
	contains "$depends" ", lttng-tools,"
	for library in $(readelf -d root/usr/bin/threadline root/usr/lib/*.so root/usr/lib/*/*.so |
		sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p' | grep -v libthreadline | sort -u); do
		owner=$(dpkg-query --search "*/$(cc -print-multiarch)/$library" | sed 's/:.*//; q')
		contains "$depends" ", $owner,"
	done
	does_its_job "$PWD/root/usr"
}

threadline_version() {
	"$BUILD/bin/threadline" --version | cut -d' ' -f2
}

@test "the libraries install alone, and a program links them through pkg-config" {
	make_here install-lib PREFIX="$PWD/opt"
	[[ ! -e opt/bin/threadline ]]
	# shellcheck disable=SC2046 # a list of flags
	cc -pthread -o primes primes.c -Wl,-rpath,"$PWD/opt/lib" \
		$(PKG_CONFIG_PATH=opt/lib/pkgconfig pkg-config --cflags --libs threadline)
	contains "$(ldd primes)" "libthreadline.so.0 => $PWD/opt/lib/"
	contains "$(./primes)" "$PRIMES primes"
	same "$(PKG_CONFIG_PATH=opt/lib/pkgconfig pkg-config --variable=preload threadline)" \
		"$PWD/opt/lib/libthreadline.so"
}

@test "install stays below DESTDIR, and uninstall removes all that is ours and nothing else" {
	local where=(DESTDIR="$PWD/my stage" PREFIX=/opt/tl) file
	make_here install "${where[@]}"
	cd "my stage/opt/tl"
	for file in bin/threadline{,-session} lib/libthreadline{,-waits}.so{,.0} \
		lib/threadline/libthreadline-consumerd.so share/bash-completion/completions/threadline \
		share/threadline/{profiles/default.profile,tracecompass/thread-tree.xml}; do
		[[ -s $file ]]
	done
	grep -x prefix=/opt/tl lib/pkgconfig/threadline.pc
	touch share/threadline/profiles/mine.profile
	make_here uninstall "${where[@]}"
	same "$(find . ! -type d)" ./share/threadline/profiles/mine.profile
}
