#include "kernel.h"

KERNEL(saxpy) {
  float *y = out;
  for (long i = 0; i < n; i++)
    y[i] = 2.5f * floats[i] + floats[i + n];
  return 0;
}
