// Each module exports a function named after its file. The arrays have at least 4 * n elements.
#define KERNEL(name) u64 name(const u32 *ints, const float *floats, void *out, long n, u64 seed)

typedef __UINT8_TYPE__ u8;
typedef __UINT32_TYPE__ u32;
typedef __UINT64_TYPE__ u64;

// Expand `each` for the ten or the hundred numbers that start with the digits `n`.
#define TEN(each, n)                                     \
  each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) \
  each(n##5) each(n##6) each(n##7) each(n##8) each(n##9)
#define HUNDRED(each, n)                                                          \
  TEN(each, n##0) TEN(each, n##1) TEN(each, n##2) TEN(each, n##3) TEN(each, n##4) \
  TEN(each, n##5) TEN(each, n##6) TEN(each, n##7) TEN(each, n##8) TEN(each, n##9)
