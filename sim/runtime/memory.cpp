// Device memory is the host's heap, so ASan guards it.
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "allocations.h"
#include "devices.h"
#include "streams.h"

namespace sim = warpsafe_sim;

namespace {

constexpr std::size_t memory_alignment = 256;  // What both vendors promise.

sim::allocations& device_memory() { return sim::allocations::of<void>(); }

bool is_usable(const void* start, std::size_t bytes) {
  return start != nullptr && !device_memory().is_overrun(start, bytes);
}

}  // namespace

hipError_t hipMalloc(void** memory, std::size_t bytes) {
  WARPSAFE_SIM_TRY(sim::answer(memory, nullptr))
  if (bytes == 0) {
    return hipSuccess;
  }
  if (bytes > sim::total_memory() || posix_memalign(memory, memory_alignment, bytes) != 0) {
    return sim::remember(hipErrorOutOfMemory);
  }
  device_memory().add(*memory, bytes);
  return hipSuccess;
}

hipError_t hipMallocPitch(void** memory, std::size_t* pitch, std::size_t width,
                          std::size_t height) {
  const std::size_t padded = width + -width % memory_alignment;
  std::size_t bytes = 0;
  if (padded < width || __builtin_mul_overflow(padded, height, &bytes)) {
    return sim::remember(hipErrorOutOfMemory);
  }
  WARPSAFE_SIM_TRY(sim::answer(pitch, padded))
  return hipMalloc(memory, bytes);
}

hipError_t hipFree(void* memory) {
  if (memory != nullptr && !device_memory().remove(memory)) {
    return sim::remember(hipErrorInvalidValue);
  }
  std::free(memory);
  return hipSuccess;
}

hipError_t hipFreeAsync(void* memory, hipStream_t stream) {
  WARPSAFE_SIM_TRY(sim::require_eager(stream))
  return hipFree(memory);
}

hipError_t hipMemGetInfo(std::size_t* free_bytes, std::size_t* total_bytes) {
  WARPSAFE_SIM_TRY(sim::answer(free_bytes, sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE)))
  return sim::answer(total_bytes, sim::total_memory());
}

hipError_t hipMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                            std::size_t from_pitch, std::size_t width, std::size_t height,
                            hipMemcpyKind /*kind*/, hipStream_t stream) {
  if (width == 0 || height == 0) {
    return hipSuccess;
  }
  if (width > to_pitch || width > from_pitch || !is_usable(to, (height - 1) * to_pitch + width) ||
      !is_usable(from, (height - 1) * from_pitch + width)) {
    return sim::remember(hipErrorInvalidValue);
  }
  return sim::enqueue(stream, [=] {
    for (std::size_t row = 0; row < height; ++row) {
      std::memmove(static_cast<char*>(to) + row * to_pitch,
                   static_cast<const char*>(from) + row * from_pitch, width);
    }
    return hipSuccess;
  });
}

hipError_t hipMemcpy2D(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                       std::size_t width, std::size_t height, hipMemcpyKind kind) {
  return hipMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind);
}

hipError_t hipMemcpyAsync(void* to, const void* from, std::size_t bytes, hipMemcpyKind kind,
                          hipStream_t stream) {
  return hipMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

hipError_t hipMemcpy(void* to, const void* from, std::size_t bytes, hipMemcpyKind kind) {
  return hipMemcpyAsync(to, from, bytes, kind);
}

hipError_t hipMemsetAsync(void* memory, int value, std::size_t bytes, hipStream_t stream) {
  if (bytes == 0) {
    return hipSuccess;
  }
  if (!is_usable(memory, bytes)) {
    return sim::remember(hipErrorInvalidValue);
  }
  return sim::enqueue(stream, [=] {
    std::memset(memory, value, bytes);
    return hipSuccess;
  });
}

hipError_t hipMemset(void* memory, int value, std::size_t bytes) {
  return hipMemsetAsync(memory, value, bytes);
}
