#include "kernel.h"

KERNEL(stencil) {
  const float *x = floats;
  float *y = out;
  int w = n / 64;
  for (int i = 1; i < 63; i++)
    for (int j = 1; j < w - 1; j++) {
      int at = i * w + j;
      y[at] = .25f * (x[at - 1] + x[at + 1] + x[at - w] + x[at + w]);
    }
  return 0;
}
