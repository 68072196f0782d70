#include "kernel.h"

static void sift(u32 *heap, long root, long end) {
  u32 value = heap[root];
  for (long child; (child = 2 * root + 1) < end; root = child) {
    if (child + 1 < end && heap[child + 1] > heap[child])
      child++;
    if (heap[child] <= value)
      break;
    heap[root] = heap[child];
  }
  heap[root] = value;
}

KERNEL(heapsort) {
  u32 *heap = out;
  __builtin_memcpy(heap, ints, n * sizeof *ints);
  for (long root = n / 2; root-- > 0;)
    sift(heap, root, n);
  for (long end = n - 1; end > 0; end--) {
    u32 top = heap[0];
    heap[0] = heap[end];
    heap[end] = top;
    sift(heap, 0, end);
  }
  return 0;
}
