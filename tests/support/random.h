#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

namespace warp::test {

/// Seeded, and built on the engine alone so that every standard library draws the same cases.
class random_source {
 public:
  explicit random_source(std::uint32_t seed) : engine_(seed) {}

  std::uint32_t bits() { return static_cast<std::uint32_t>(engine_()); }
  int between(int low, int high) { return low + static_cast<int>(bits() % (high - low + 1)); }
  bool chance(double probability) { return bits() < probability * 0x1p32; }
  float real(float low, float high) {
    return low + (high - low) * static_cast<float>(bits() >> 8) * 0x1p-24F;
  }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[bits() % choices.size()];
  }

  template <class T>
  std::vector<T> integers(std::int64_t count) {
    std::vector<T> values(count);
    for (T& value : values) {
      value = static_cast<T>(bits());
    }
    return values;
  }

  std::vector<float> reals(std::int64_t count, float low, float high) {
    std::vector<float> values(count);
    for (float& value : values) {
      value = real(low, high);
    }
    return values;
  }

 private:
  std::mt19937 engine_;
};

}  // namespace warp::test
