// 200 exported functions: a quarter each are loop-free, branchy, vectorisable and serial.
#include "kernel.h"

#define DEFINE(k)                            \
  KERNEL(mix##k) {                           \
    u64 x = (seed ^ seed >> 29) * k + n;     \
    return x ^ x >> k % 31;                  \
  }                                          \
  KERNEL(pick##k) {                          \
    if (ints[k] % 3 == 0)                    \
      return ints[k + 1] / k;                \
    if (floats[k] < .5f)                     \
      return n * k;                          \
    return seed > k ? seed - k : ints[0];    \
  }                                          \
  KERNEL(count##k) {                         \
    u32 sum = 0;                             \
    for (long i = 0; i < n; i++)             \
      sum += ints[i] % 1024 > k;             \
    return sum;                              \
  }                                          \
  KERNEL(hash##k) {                          \
    for (long i = 0; i < n; i++)             \
      seed = (seed ^ ints[i]) * (2 * k + 1); \
    return seed;                             \
  }
#define LIST(k) mix##k, pick##k, count##k, hash##k,
#define FIFTY(each) TEN(each, 10) TEN(each, 11) TEN(each, 12) TEN(each, 13) TEN(each, 14)

FIFTY(DEFINE)

KERNEL((*volatile functions[])) = {FIFTY(LIST)};

KERNEL(many_functions) {
  for (int i = 0; i < 200; i++)
    seed += functions[i](ints, floats, out, n, seed);
  return seed;
}
