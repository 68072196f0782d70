#include "kernel.h"

KERNEL(collatz) {
  u64 longest = 0;
  for (long start = 1; start < n / 8; start++) {
    u64 steps = 0;
    for (u64 x = start; x != 1; steps++)
      x = x & 1 ? 3 * x + 1 : x / 2;
    if (steps > longest)
      longest = steps;
  }
  return longest;
}
