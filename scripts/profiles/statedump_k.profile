# SPDX-License-Identifier: MIT
desc: The state of the kernel when the session starts
kernel:
  - lttng_statedump_*
