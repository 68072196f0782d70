#include "kernel.h"

static long fib(int n) {
  return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

KERNEL(fibonacci) {
  return fib(n / 200);
}
