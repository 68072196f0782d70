#include "kernel.h"

static float lesser(float a, float b) {
  return a < b ? a : b;
}

static float greater(float a, float b) {
  return a > b ? a : b;
}

// Whether a ray from the origin meets a box.
KERNEL(slab) {
  const float *low = floats, *high = floats + 3, *way = floats + 6;
  float x0 = low[0] / way[0], y0 = low[1] / way[1], z0 = low[2] / way[2];
  float x1 = high[0] / way[0], y1 = high[1] / way[1], z1 = high[2] / way[2];
  float enter = greater(greater(lesser(x0, x1), lesser(y0, y1)), lesser(z0, z1));
  float leave = lesser(lesser(greater(x0, x1), greater(y0, y1)), greater(z0, z1));
  *(float *)out = leave - enter;
  return enter <= leave;
}
