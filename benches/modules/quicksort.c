#include "kernel.h"

static void swap(u32 *a, u32 *b) {
  u32 old = *a;
  *a = *b;
  *b = old;
}

static void sort(u32 *a, int low, int high) {
  if (low >= high)
    return;
  int split = low;
  for (int i = low; i < high; i++)
    if (a[i] < a[high])
      swap(a + split++, a + i);
  swap(a + split, a + high);
  sort(a, low, split - 1);
  sort(a, split + 1, high);
}

KERNEL(quicksort) {
  __builtin_memcpy(out, ints, n * sizeof *ints);
  sort(out, 0, n - 1);
  return 0;
}
