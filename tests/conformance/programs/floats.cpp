// Floating-point constants in templates, containers, temporaries and exceptions.
#include <algorithm>
#include <cstdio>
#include <limits>
#include <string>
#include <vector>

template <typename T> struct Samples {
    std::vector<T> values;
    std::string name;

    ~Samples() { std::printf("%s: %zu\n", name.c_str(), values.size()); }

    __attribute__((noinline)) T largest() const {
        if (values.empty()) throw std::numeric_limits<float>::epsilon();
        return *std::max_element(values.begin(), values.end());
    }
};

template <typename T> __attribute__((noinline)) void report(Samples<T> samples) {
    try {
        std::printf("%La\n", static_cast<long double>(samples.largest()));
    } catch (float epsilon) {
        std::printf("empty, %a\n", epsilon);
    }
}

int main() {
    report<float>({{0.1f, 0.7f, std::numeric_limits<float>::lowest()}, "float"});
    report<long double>({{0.1L, std::numeric_limits<long double>::max()}, "long double"});
    report<_Float16>({{0.1f16, 0.3f16}, "half"});
    report<double>({{}, "none"});
}
