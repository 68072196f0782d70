#include "kernel.h"

KERNEL(insertion_sort) {
  u32 *sorted = out;
  for (int i = 0; i < n / 16; i++) {
    u32 value = ints[i];
    int j = i - 1;
    for (; j >= 0 && sorted[j] > value; j--)
      sorted[j + 1] = sorted[j];
    sorted[j + 1] = value;
  }
  return sorted[0];
}
