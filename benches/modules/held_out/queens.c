#include "kernel.h"

static long place(u32 all, u32 columns, u32 left, u32 right) {
  if (columns == all)
    return 1;
  long ways = 0;
  for (u32 open = all & ~(columns | left | right); open; open &= open - 1) {
    u32 bit = open & -open;
    ways += place(all, columns | bit, (left | bit) << 1, (right | bit) >> 1);
  }
  return ways;
}

KERNEL(queens) {
  return place((1u << n / 512) - 1, 0, 0, 0);
}
