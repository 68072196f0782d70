// Static objects, thread-locals, streams, virtual calls, and exceptions thrown on both sides of
// the boundary with libstdc++.
#include <cstdlib>
#include <iostream>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Noisy {
    std::string name;
    explicit Noisy(std::string name) : name(std::move(name)) { std::cout << "+" << this->name << "\n"; }
    ~Noisy() { std::cout << "-" << name << std::endl; }
};

Noisy first("first"), second("second");
thread_local Noisy own("thread");

struct Shape {
    virtual ~Shape() = default;
    virtual double area() const = 0;
};

struct Square : Shape {
    double side;
    explicit Square(double side) : side(side) {
        if (side < 0) throw std::invalid_argument("negative side");
    }
    double area() const override { return side * side; }
};

static void descend(int depth) {
    Noisy guard("depth " + std::to_string(depth));
    if (depth == 2) throw depth;
    descend(depth + 1);
}

int main() {
    static Noisy local("local");
    std::atexit([] { std::cout << "atexit\n"; });
    std::cout << own.name << "\n";

    std::map<std::string, std::unique_ptr<Shape>> shapes;
    for (double side : {1.5, -1.0, 3.0}) {
        try {
            shapes[std::to_string(side)] = std::make_unique<Square>(side);
        } catch (const std::exception &error) {
            std::cout << error.what() << "\n";
        }
    }
    for (auto &[name, shape] : shapes)
        std::cout << name << " " << dynamic_cast<Square &>(*shape).area() << "\n";

    try {
        return std::vector<int>(3).at(shapes.size() + 5);
    } catch (const std::out_of_range &) {
        std::cout << "out of range\n";
    }
    try {
        descend(0);
    } catch (int depth) {
        return 40 + depth;
    }
}
