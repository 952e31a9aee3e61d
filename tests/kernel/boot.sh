#!/bin/bash
# SPDX-License-Identifier: MIT
# boot.sh BUILD GUEST RESULTS: packs the product and lttng-tools into an initramfs, boots it with
# software emulation and no network, and unpacks into RESULTS what init.sh recorded.
set -euo pipefail

build=$(realpath "$1")
guest=$(realpath "$2")
results=$(realpath "$3")
here=$(dirname "$(realpath "$0")")
root=$(mktemp -d)
trap 'rm -rf "$root" "$root.cpio" "$root.tar.gz"' EXIT

copy() {
	cp -L --parents -t "$root" "$@"
}

copy_libraries_of() {
	local library
	for library in $(ldd "$@" | grep -o '\s/[^ ]*' | sort -u); do
		copy "$library"
	done
}

chmod 755 "$root"
mkdir -p "$root"/{bin,dev,etc,lib,proc,sys,opt/threadline}
mkdir -m 1777 "$root/tmp"
cp -r "$build"/{bin,lib,share} "$root/opt/threadline"
cp -r "$guest/lib/modules" "$root/lib"
cp "$guest/busybox" "$root/bin"
ln -s busybox "$root/bin/sh"
install -m 755 "$here/init.sh" "$root/init"
printf '%s\n' root:x:0:0::/root:/bin/sh member:x:1000:1000::/home:/bin/sh >"$root/etc/passwd"
printf '%s\n' root:x:0: member:x:1000: tracing:x:100:member >"$root/etc/group"
"${CC:-cc}" -g -D_GNU_SOURCE -pthread -finstrument-functions -o "$root/nested" "$here/nested.c"

tools=(/usr/bin/lttng-sessiond /usr/lib/*/lttng/libexec/lttng-consumerd
	/usr/lib/*/babeltrace2/plugins/babeltrace-plugin-{ctf,utils}.so
	/usr/lib/*/liblttng-ust-tracepoint.so.1 /lib/*/libgcc_s.so.1)
copy "${tools[@]}" /usr/share/xml/lttng/session.xsd
copy_libraries_of "${tools[@]}" "$build/bin/threadline" "$build/lib/libthreadline.so"
(cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >"$root.cpio"

timeout 600 qemu-system-x86_64 -accel tcg -cpu max -smp 2 -m 1024 -nic none -display none \
	-no-reboot -kernel "$guest/vmlinuz" -initrd "$root.cpio" \
	-append 'console=ttyS0 quiet panic=-1' \
	-serial "file:$results/console" -serial "file:$root.tar.gz" </dev/null
tr -d '\r' <"$results/console"
tar -xzf "$root.tar.gz" -C "$results" --no-same-owner
