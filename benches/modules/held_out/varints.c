#include "kernel.h"

KERNEL(varints) {
  u8 *next = out;
  for (long i = 0; i < n; i++) {
    u32 value = ints[i] >> (ints[i] & 31);
    for (; value >= 128; value >>= 7)
      *next++ = value | 128;
    *next++ = value;
  }
  return next - (u8 *)out;
}
