# SPDX-License-Identifier: MIT
desc: Hardware and software interrupts
kernel:
  - irq_handler_*
  - irq_softirq_*
