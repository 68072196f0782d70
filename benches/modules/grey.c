#include "kernel.h"

KERNEL(grey) {
  const u8 *rgb = (const u8 *)ints;
  u8 *level = out;
  for (long i = 0; i < n; i++)
    level[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
  return 0;
}
