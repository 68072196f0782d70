#include "kernel.h"

KERNEL(knapsack) {
  u32 best[257] = {0};
  for (long item = 0; item < n / 64; item++) {
    u32 weight = 1 + ints[item] % 32, worth = ints[item] >> 24;
    for (int room = 256; room >= (int)weight; room--)
      if (best[room - weight] + worth > best[room])
        best[room] = best[room - weight] + worth;
  }
  return best[256];
}
