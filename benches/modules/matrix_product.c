#include "kernel.h"

KERNEL(matrix_product) {
  const float *a = floats, *b = floats + n;
  float *c = out;
  int m = n / 64;
  for (int i = 0; i < m; i++) {
    for (int j = 0; j < m; j++)
      c[i * m + j] = 0;
    for (int k = 0; k < m; k++)
      for (int j = 0; j < m; j++)
        c[i * m + j] += a[i * m + k] * b[k * m + j];
  }
  return 0;
}
