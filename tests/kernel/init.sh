#!/bin/sh
# SPDX-License-Identifier: MIT
# The guest's first process: makes the recordings, and sends them out through the second serial port.
/bin/busybox --install -s /bin
export PATH=/opt/threadline/bin:/usr/bin:/bin HOME=/root
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mkdir -p /dev/shm /root /run /var /home /out
ln -s /run /var/run
mount -t tmpfs -o mode=1777 tmpfs /dev/shm
chmod 777 /home /out
cd /out || exit

# step NAME COMMAND...
step() {
	name=$1
	shift
	"$@" >"$name.out"
	echo $? >"$name.status"
}

step doctor threadline doctor /nested
step early threadline record --kernel -o early /nested 0
step flight threadline record --kernel --flight 1M -o flight /nested 0

threadline run /nested 600 >late.truth &
program=$!
until grep -q ready late.truth; do sleep 1; done
step late threadline record --kernel -o late --pid "$program" --duration 1s

# Root's daemon now runs for as long as that program, so the tracing group can use it.
step member su member -c 'threadline record --kernel -o member /nested 0'
kill "$program"

# Debian's kernel refuses perf events to ordinary users.
step refused su member -c 'threadline record --sched -o refused /nested 0 2>refused.err'

stty -F /dev/ttyS1 raw
tar cz . >/dev/ttyS1
poweroff -f
