#include "kernel.h"

KERNEL(hash_set) {
  u32 *slots = out;
  long distinct = 0;
  __builtin_memset(slots, 0, 2 * n * sizeof *slots);
  for (long i = 0; i < n; i++) {
    u32 key = 1 + ints[i] % 5000, at = key * 2654435761u >> 8 & (2 * n - 1);
    while (slots[at] && slots[at] != key)
      at = (at + 1) & (2 * n - 1);
    distinct += !slots[at];
    slots[at] = key;
  }
  return distinct;
}
