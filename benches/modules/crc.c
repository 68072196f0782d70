#include "kernel.h"

KERNEL(crc) {
  const u8 *bytes = (const u8 *)ints;
  u32 crc = ~0u;
  for (long i = 0; i < n; i++) {
    crc ^= bytes[i];
    for (int bit = 0; bit < 8; bit++)
      crc = crc >> 1 ^ (0xEDB88320 & -(crc & 1));
  }
  return crc;
}
