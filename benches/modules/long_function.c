// One function of about 20,000 instructions, in a thousand small diamonds.
#include "kernel.h"

#define STEP(k)          \
  if (ints[k] & 4)       \
    seed = seed * k + n; \
  else                   \
    n ^= seed >> k % 13;

KERNEL(long_function) {
  HUNDRED(STEP, 10) HUNDRED(STEP, 11) HUNDRED(STEP, 12) HUNDRED(STEP, 13) HUNDRED(STEP, 14)
  HUNDRED(STEP, 15) HUNDRED(STEP, 16) HUNDRED(STEP, 17) HUNDRED(STEP, 18) HUNDRED(STEP, 19)
  return seed + n;
}
