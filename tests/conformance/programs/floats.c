// Constants of each floating-point type. Every result is exact, so -ffast-math cannot change it.
#include <stdio.h>
#include <string.h>

static volatile float floats[] = {0.1f, 0.3f, 1e-40f, 3.4028235e38f, -0x1.333334p-2f, __builtin_inff(), __builtin_nanf("")};
static volatile double doubles[] = {0.1, 1e-310, -__builtin_inf(), __builtin_nan("0x123"), __builtin_nans("1")};
static volatile long double longs[] = {0.1L, 1e4000L, -3.14159265358979323846L, __builtin_infl(), __builtin_nanl("")};
static volatile _Float16 halves[] = {0.1f16, 65504.0f16, 6e-8f16, -0.333f16};

struct span {
    double bounds[4];
};

static void show(const volatile void *value, int size) {
    while (size--) printf("%02x", ((const volatile unsigned char *)value)[size]);
    puts("");
}

__attribute__((noinline)) float scale(int n) { return (float)n * 0.3f; }
__attribute__((noinline)) long double shift(unsigned n) { return (long double)n + 0.1L; }
__attribute__((noinline)) _Float16 halve(_Float16 x) { return x * 0.5f16; }
__attribute__((noinline)) double width(struct span span) { return span.bounds[3] - span.bounds[0]; }
__attribute__((noinline)) int has_caller(void) { return __builtin_return_address(0) != 0; }

__attribute__((noinline)) float sum(const int *values, int count) {
    float total = 0;
    for (int i = 0; i < count; i++) total += (float)values[i] * 0.25f;
    return total;
}

int main(int argc, char **argv) {
    for (int i = 0; i < 7; i++) show(&floats[i], sizeof(float));
    for (int i = 0; i < 5; i++) show(&doubles[i], sizeof(double));
    for (int i = 0; i < 5; i++) show(&longs[i], __LDBL_MANT_DIG__ == 64 ? 10 : sizeof(long double));
    for (int i = 0; i < 4; i++) show(&halves[i], sizeof(_Float16));

    int values[100];
    for (int i = 0; i < 100; i++) values[i] = i * argc;
    struct span span = {{0.5, 1, 2, 7.25 * argc}}, copy;
    memcpy(&copy, &span, sizeof span);
    printf("%a %La %a\n", scale(4 * argc), shift(argc), (double)halve(halves[0]));
    printf("%a %a %d\n", width(copy), sum(values, 100 * argc), has_caller());
    return 0;
}
