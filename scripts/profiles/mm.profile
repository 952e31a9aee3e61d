# SPDX-License-Identifier: MIT
desc: Pages allocated and freed; very many events
kernel:
  - kmem_mm_page_alloc
  - kmem_mm_page_free
