#include "kernel.h"

KERNEL(blend) {
  const u8 *top = (const u8 *)ints, *bottom = top + n;
  u8 *mixed = out;
  u32 alpha = seed & 255;
  for (long i = 0; i < n; i++)
    mixed[i] = (top[i] * alpha + bottom[i] * (255 - alpha)) / 255;
  return 0;
}
