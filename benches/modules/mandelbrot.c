#include "kernel.h"

KERNEL(mandelbrot) {
  long total = 0;
  for (int row = 0; row < n / 200; row++)
    for (int column = 0; column < 32; column++) {
      double x = 0, y = 0;
      for (int i = 0; i < 64 && x * x + y * y < 4; i++, total++) {
        double next = x * x - y * y + column / 16. - 1.5;
        y = 2 * x * y + row / 10. - 1;
        x = next;
      }
    }
  return total;
}
