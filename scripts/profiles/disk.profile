# SPDX-License-Identifier: MIT
desc: Requests to block devices
kernel:
  - block_rq_insert
  - block_rq_issue
  - block_rq_complete
  - block_bio_*merge
