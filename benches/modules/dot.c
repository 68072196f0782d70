#include "kernel.h"

KERNEL(dot) {
  float sum = 0;
  for (int i = 0; i < n; i++)
    sum += floats[i] * floats[i + n];
  return sum;
}
