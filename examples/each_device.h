#pragma once

#include <warp/device.h>

#include <cstdio>

/// Calls `visit(device)` with each covered device current, and gives the program's exit status:
/// 0, 1 after a failure, or 77, which ctest reads as skipped, if there is no such device.
template <class Visit>
int on_each_device(Visit visit) {
  int count = 0;
  warp::status result = warp::device_count(count);
  bool visited = false;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    warp::device device{};
    result = warp::set_device(ordinal);
    result = result.ok() ? warp::current_device(device) : result;
    if (result.code() == warp::status_code::unsupported_device) {
      std::printf("%s\n", result.message());
      continue;
    }
    result = result.ok() ? visit(device) : result;
    if (!result.ok()) {
      std::fprintf(stderr, "%s\n", result.message());
      return 1;
    }
    visited = true;
  }
  if (!visited) {
    std::printf("skipped: %s\n", result.message());
  }
  return visited ? 0 : 77;
}
