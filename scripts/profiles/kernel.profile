# SPDX-License-Identifier: MIT
desc: The kernel events for most of Trace Compass's analyses
includes:
  - control_flow
  - timer
  - network
  - disk
  - statedump_k
kernel:
  - power_cpu_frequency
