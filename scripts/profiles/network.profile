# SPDX-License-Identifier: MIT
desc: Packets sent and received
kernel:
  - net_dev_queue
  - net_if_receive_skb
