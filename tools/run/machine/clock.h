#pragma once

#include <chrono>

#include "run/base.h"

namespace warp::detail::run {

// Every clock follows the host's, so a kernel that waits for a time does end.
constexpr u64 shader_clock_hertz = 1'000'000'000;
constexpr u64 wall_clock_hertz = 100'000'000;

inline u64 shader_clock() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline u64 wall_clock() { return shader_clock() / (shader_clock_hertz / wall_clock_hertz); }

}  // namespace warp::detail::run
