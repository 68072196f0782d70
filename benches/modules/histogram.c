#include "kernel.h"

KERNEL(histogram) {
  const u8 *bytes = (const u8 *)ints;
  u32 counts[256] = {0};
  for (long i = 0; i < n; i++)
    counts[bytes[i]]++;
  return counts[bytes[3]];
}
