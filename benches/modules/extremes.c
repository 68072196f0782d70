#include "kernel.h"

KERNEL(extremes) {
  u32 low = ints[0], high = ints[0];
  for (int i = 0; i < n; i++) {
    if (ints[i] < low)
      low = ints[i];
    if (ints[i] > high)
      high = ints[i];
  }
  return high - low;
}
