#!/bin/bash
# SPDX-License-Identifier: MIT
# Unpacks Debian's kernel and busybox below DIR and builds lttng-modules for that kernel.
# Nothing is installed on the host. Leaves DIR/vmlinuz, DIR/busybox and DIR/lib/modules.
set -euo pipefail

mkdir -p "${1:?usage: build-guest.sh DIR}/debs"
guest=$(realpath "$1")
root=$guest/unpacked

depends_on() {
	apt-cache depends "$1" | sed -n "s/^ *Depends: \\($2.*\\)/\\1/p"
}

image=$(depends_on linux-image-cloud-amd64 linux-image-)
release=${image#linux-image-}
common=$(depends_on "linux-headers-$release" linux-headers-)
kbuild=$(depends_on "linux-headers-$release" linux-kbuild-)

cd "$guest/debs"
apt-get download "$image" "linux-headers-$release" "$common" "$kbuild" \
	lttng-modules-dkms busybox-static
for package in ./*.deb; do
	dpkg -x "$package" "$root"
done

headers=$root/usr/src/linux-headers-$release
echo "include $root/usr/src/$common/Makefile" >"$headers/Makefile"
cd "$root"/usr/src/lttng-modules-*/

# Only the probes that the checks use. That halves the build, and leaves out the timer probe,
# which does not compile against current 6.1 headers.
cat >>src/probes/Kbuild <<'END'
obj-m := $(filter-out lttng-probe-%,$(obj-m)) $(patsubst %,lttng-probe-%.o,sched irq statedump)
END
make KERNELDIR="$headers" modules

modules=$guest/lib/modules/$release
mkdir -p "$modules"
find src -name '*.ko' -exec cp -t "$modules" {} +
strip --strip-debug "$modules"/*.ko
cp "$root/lib/modules/$release"/modules.{builtin,builtin.modinfo,order} "$modules"
/sbin/depmod -b "$guest" "$release"
cp "$root/bin/busybox" "$guest/busybox"
cp "$root/boot/vmlinuz-$release" "$guest/vmlinuz"
