// Varargs, wide and complex arithmetic, computed gotos, atomics, setjmp and callbacks from libc.
#include <complex.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static jmp_buf escape;
static _Thread_local int calls = 3;
static _Atomic long counter;

__attribute__((constructor)) static void before(void) { puts("before"); }
__attribute__((destructor)) static void after(void) { puts("after"); }

static double sum(int count, ...) {
    va_list rest;
    va_start(rest, count);
    double total = 0;
    while (count--) total += va_arg(rest, double);
    va_end(rest);
    return total;
}

static int compare(const void *a, const void *b) {
    calls++;
    return *(const int *)a - *(const int *)b;
}

static int interpret(const char *program) {
    static void *const steps[] = {&&add, &&twice, &&stop};
    int value = 0;
    goto *steps[*program++ - '0'];
add:
    value += 3;
    goto *steps[*program++ - '0'];
twice:
    value *= 2;
    goto *steps[*program++ - '0'];
stop:
    return value;
}

int main(int argc, char **argv) {
    (void)argv;
    int values[argc + 99];
    for (int i = 0; i < 100; i++) values[i] = i * 37 % 101;
    qsort(values, 100, sizeof *values, compare);
    for (int i = 0; i < 100; i++) atomic_fetch_add(&counter, values[i] * i);
    fprintf(stdout, "%ld %d\n", atomic_load(&counter), calls > 100);

    unsigned __int128 wide = (unsigned __int128)argc << 100;
    double complex z = (argc + 2.0 * I) / (3.0 - argc * I);
    printf("%llu %.4f %.4Lf\n", (unsigned long long)(wide % (argc + 1000000006u)), cabs(z), sqrtl(argc + 1));
    printf("%.1f %d\n", sum(3, 1.0, 2.5, 4.0), interpret("010112"));

    if (setjmp(escape)) return 5;
    longjmp(escape, 1);
}
