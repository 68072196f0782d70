#include "kernel.h"

KERNEL(bytecode) {
  u64 a = 1, b = 2;
  for (long i = 0; i < n; i++)
    switch (ints[i & 63] & 7) {
    case 0:
      a += b;
      break;
    case 1:
      a ^= b << 3;
      break;
    case 2:
      b = a * 5;
      break;
    case 3:
      a -= 7;
      break;
    case 4:
      b += a >> 2;
      break;
    case 5:
      if (a & 1)
        b++;
      break;
    case 6:
      a = ~a;
      break;
    default:
      b ^= i;
    }
  return a + b;
}
