# SPDX-License-Identifier: MIT
desc: Calls to malloc, free and their kin
ust:
  - lttng_ust_libc:*
preload:
  - liblttng-ust-libc-wrapper.so.1
