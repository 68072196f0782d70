// 200 exported functions: half are branchy tests, and half are searches that use them.
#include "kernel.h"

#define DEFINE(k)                                                       \
  KERNEL(rule##k) {                                                     \
    u32 field = ints[n] >> k % 17;                                      \
    return field % 5 == k % 5 && (field & k) > 64 || floats[n] * k < 9; \
  }                                                                     \
  KERNEL(search##k) {                                                   \
    long i = 0;                                                         \
    while (i < n && !rule##k(ints, floats, out, i, seed))               \
      i++;                                                              \
    return i;                                                           \
  }
#define LIST(k) rule##k, search##k,

HUNDRED(DEFINE, 10)

KERNEL((*volatile rules[])) = {HUNDRED(LIST, 10)};

KERNEL(many_rules) {
  for (int i = 0; i < 200; i++)
    seed = seed * 3 + rules[i](ints, floats, out, n, seed);
  return seed;
}
