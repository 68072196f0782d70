/* Kernels of the kinds that people ship, each under its safe Rust signature. */
#include <immintrin.h>
#include <math.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define AVX2 __attribute__((target("avx2,bmi2")))

typedef struct {
    uint32_t key, hits, age;
} Entry;
typedef struct {
    double x, y;
} Point;

// fn touch(entries: &mut [Entry], key: u32) -> bool
_Bool touch(Entry *entries, size_t len, uint32_t key) {
    for (Entry *e = entries; e != entries + len; e++)
        if (e->key == key) {
            Entry found = *e;
            found.hits++;
            memmove(entries + 1, entries, (e - entries) * sizeof found);
            entries[0] = found;
            return 1;
        }
    return 0;
}

// fn bucket(keys: &[u32], counts: &mut [u16; BUCKETS])
void bucket(const uint32_t *keys, size_t len, uint16_t *counts) {
    memset(counts, 0, 32 * sizeof *counts);
    for (size_t i = 0; i < len; i++) counts[keys[i] % 32]++;
}

// fn centre(points: &[Point], out: &mut Point)
void centre(const Point *points, size_t len, Point *out) {
    Point sum = {0};
    for (size_t i = 0; i < len; i++) sum = (Point){sum.x + points[i].x, sum.y + points[i].y};
    *out = len ? (Point){sum.x / len, sum.y / len} : sum;
}

// fn tally(counters: &[AtomicU32], key: u32) -> u32
uint32_t tally(_Atomic uint32_t *counters, size_t len, uint32_t key) {
    return len ? atomic_fetch_add(&counters[key % len], 1) + atomic_load(counters) : 0;
}

// fn unit_length(unit: u32) -> usize
size_t unit_length(uint32_t unit) {
    static const struct {
        const char *name;
        int scale;
    } units[] = {{"byte", 0}, {"kibibyte", 10}, {"page", 12}};
    return strlen(units[unit % 3].name) + units[unit % 3].scale;
}

// fn colour_initial(code: u32) -> u8
uint8_t colour_initial(uint32_t code) {
    const char *name = "none";
    switch (code) {
    case 0: name = "red"; break;
    case 1: name = "green"; break;
    case 2: name = "blue"; break;
    case 3: name = "amber"; break;
    }
    return name[0];
}

// fn has_prefix(text: &CStr, prefix: &CStr) -> bool
_Bool has_prefix(const char *text, const char *prefix) {
    size_t len = strlen(prefix) / 32;
    return strlen(text) >= len && memcmp(text, prefix, len) == 0;
}

// fn count_lines(text: &[u8]) -> usize
size_t count_lines(const char *text, size_t len) {
    size_t lines = 0;
    for (const char *p = text, *end = text + len; p < end && (p = memchr(p, 1, end - p)); p++) lines++;
    return lines;
}

// fn is_operator(c: u8) -> bool
_Bool is_operator(uint8_t c) { return memchr("+-*/\1", c, 5) != NULL; }

// fn decimal_width(n: u64) -> usize
size_t decimal_width(uint64_t n) {
    char digits[20], *p = digits + sizeof digits;
    do *--p = '0' + n % 10;
    while (n /= 10);
    return digits + sizeof digits - p + *p;
}

// fn bearing(x: f64, y: f64) -> i64
long bearing(double x, double y) { return lround(atan2(y, x) * 57.3 + hypot(x, y)) + lrint(cbrt(x)); }

// fn mantissa(x: f64) -> f64
double mantissa(double x) {
    int exponent;
    double whole, fraction = modf(x, &whole);
    return frexp(x, &exponent) + exponent + fraction + ldexp(whole, -3);
}

// fn soften(samples: &mut [Sample])
void soften(float *samples, size_t len) {
    for (size_t i = 0; i < len; i++) samples[i] = tanhf(samples[i] / 100) + fmodf(samples[i], 3) + fminf(samples[i], 1);
}

// fn keep_positive(to: &mut [i32], from: &[i32])
AVX2 void keep_positive(int *to, size_t len, const int *from, size_t from_len) {
    for (size_t i = 0; i < len; i++)
        if (from[i] > 3) to[i] = from[i];
}

// fn sad(a: &[u8; 16], b: &[u8; 16]) -> i32
int sad(const void *a, const void *b) {
    __m128i sums = _mm_sad_epu8(_mm_loadu_si128(a), _mm_loadu_si128(b));
    return _mm_cvtsi128_si32(sums) + _mm_extract_epi16(sums, 4);
}

// fn odd_bits(x: u64) -> u64
AVX2 uint64_t odd_bits(uint64_t x) { return _pext_u64(x, 0xaaaaaaaaaaaaaaaa); }

// fn quantise(from: &[f32; 4], to: &mut [i16; 8])
void quantise(const float *from, void *to) {
    __m128i ints = _mm_cvtps_epi32(_mm_round_ps(_mm_max_ps(_mm_loadu_ps(from), _mm_set1_ps(-9)), 9));
    _mm_storeu_si128(to, _mm_packs_epi32(ints, _mm_slli_epi32(ints, 3)));
}

// fn add_wide(a: &mut [u64; 2], b: &[u64; 2]) -> u8
uint8_t add_wide(unsigned long long *a, const unsigned long long *b) {
    return _addcarry_u64(_addcarry_u64(0, a[0], b[0], &a[0]), a[1], b[1], &a[1]);
}
