#include "kernel.h"

KERNEL(adler) {
  const u8 *bytes = (const u8 *)ints;
  u32 a = 1, b = 0;
  for (long i = 0; i < n; i++) {
    a = (a + bytes[i]) % 65521;
    b = (b + a) % 65521;
  }
  return b << 16 | a;
}
