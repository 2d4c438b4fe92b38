// Runtime calls that come down to simpler ones here, where the host and the devices share one
// memory and every stream is always idle. This is the last part of <hip/hip_runtime_api.h>.
#pragma once

#include <sim/bit_cast.h>
#include <sim/limits.h>

#include <cstddef>
#include <type_traits>

namespace warpsafe_sim {

/// Keeps a failure for hipGetLastError, and returns it.
hipError_t remember(hipError_t error);

/// Fails while the stream is capturing.
hipError_t require_eager(hipStream_t stream);

template <class Symbol>
hipError_t symbol_bytes(const Symbol& symbol, std::size_t offset, std::size_t bytes, char*& start) {
  start = bits_as<char*>(&symbol);  // A cast would name `volatile`, which slows every file.
  if (offset > sizeof symbol || bytes > sizeof symbol - offset) {
    return remember(hipErrorInvalidValue);
  }
  start += offset;
  return hipSuccess;
}

}  // namespace warpsafe_sim

template <class T>
hipError_t hipMalloc(T** memory, std::size_t bytes) {
  return hipMalloc(reinterpret_cast<void**>(memory), bytes);
}

template <class T>
hipError_t hipMallocPitch(T** memory, std::size_t* pitch, std::size_t width, std::size_t height) {
  return hipMallocPitch(reinterpret_cast<void**>(memory), pitch, width, height);
}

template <class T>
hipError_t hipMallocAsync(T** memory, std::size_t bytes, hipStream_t stream) {
  const hipError_t error = warpsafe_sim::require_eager(stream);
  return error != hipSuccess ? error : hipMalloc(memory, bytes);
}

template <class T>
hipError_t hipMallocManaged(T** memory, std::size_t bytes, unsigned /*flags*/ = 0) {
  return hipMalloc(memory, bytes);
}

template <class T>
hipError_t hipHostMalloc(T** memory, std::size_t bytes, unsigned /*flags*/ = 0) {
  return hipMalloc(memory, bytes);
}

template <class T>
hipError_t hipHostGetDevicePointer(T** device, void* host, unsigned /*flags*/) {
  *device = static_cast<T*>(host);
  return hipSuccess;
}

#define hipHostAlloc hipHostMalloc
#define hipMallocHost hipHostMalloc
#define hipFreeHost hipHostFree
inline hipError_t hipHostFree(void* memory) { return hipFree(memory); }

inline hipError_t hipHostRegister(void* memory, std::size_t /*bytes*/, unsigned /*flags*/) {
  return warpsafe_sim::remember(memory == nullptr ? hipErrorInvalidValue : hipSuccess);
}

inline hipError_t hipHostUnregister(void* memory) { return hipHostRegister(memory, 0, 0); }

inline hipError_t hipMemPrefetchAsync(const void* memory, std::size_t /*bytes*/, int /*device*/,
                                      hipStream_t /*stream*/ = nullptr) {
  return warpsafe_sim::remember(memory == nullptr ? hipErrorInvalidValue : hipSuccess);
}

inline hipError_t hipMemcpyWithStream(void* to, const void* from, std::size_t bytes,
                                      hipMemcpyKind kind, hipStream_t stream) {
  return hipMemcpyAsync(to, from, bytes, kind, stream);
}

inline hipError_t hipMemcpyHtoD(void* to, const void* from, std::size_t bytes) {
  return hipMemcpy(to, from, bytes, hipMemcpyDefault);
}

#define hipMemcpyDtoH hipMemcpyHtoD
#define hipMemcpyDtoD hipMemcpyHtoD

// A symbol is the variable itself. An address, being no lvalue, does not compile.
#define HIP_SYMBOL(symbol) symbol

template <class Symbol>
hipError_t hipMemcpyToSymbolAsync(Symbol& symbol, const void* from, std::size_t bytes,
                                  std::size_t offset = 0,
                                  hipMemcpyKind kind = hipMemcpyHostToDevice,
                                  hipStream_t stream = nullptr) {
  static_assert(!std::is_const_v<Symbol>, "warpsafe: a const variable cannot be copied to");
  char* start = nullptr;
  const hipError_t error = warpsafe_sim::symbol_bytes(symbol, offset, bytes, start);
  return error != hipSuccess ? error : hipMemcpyAsync(start, from, bytes, kind, stream);
}

template <class Symbol>
hipError_t hipMemcpyFromSymbolAsync(void* to, Symbol& symbol, std::size_t bytes,
                                    std::size_t offset = 0,
                                    hipMemcpyKind kind = hipMemcpyDeviceToHost,
                                    hipStream_t stream = nullptr) {
  char* start = nullptr;
  const hipError_t error = warpsafe_sim::symbol_bytes(symbol, offset, bytes, start);
  return error != hipSuccess ? error : hipMemcpyAsync(to, start, bytes, kind, stream);
}

#define hipMemcpyToSymbol hipMemcpyToSymbolAsync
#define hipMemcpyFromSymbol hipMemcpyFromSymbolAsync

template <class Symbol>
hipError_t hipGetSymbolAddress(void** address, Symbol& symbol) {
  *address = warpsafe_sim::bits_as<void*>(&symbol);
  return hipSuccess;
}

template <class Symbol>
hipError_t hipGetSymbolSize(std::size_t* bytes, Symbol& symbol) {
  *bytes = sizeof symbol;
  return hipSuccess;
}

inline hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned /*flags*/) {
  return hipStreamCreate(stream);
}

inline hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned /*flags*/) {
  return hipEventCreate(event);
}

inline hipError_t hipStreamQuery(hipStream_t stream) { return hipStreamSynchronize(stream); }
inline hipError_t hipEventQuery(hipEvent_t event) { return hipEventSynchronize(event); }

inline hipError_t hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph,
                                      hipGraphNode_t* /*failed*/ = nullptr, char* /*log*/ = nullptr,
                                      std::size_t /*log_bytes*/ = 0) {
  return hipGraphInstantiateWithFlags(executable, graph, 0);
}

template <class Kernel>
hipError_t hipFuncSetAttribute(Kernel /*kernel*/, hipFuncAttribute /*dynamic_shared*/, int bytes) {
  const bool fits = bytes >= 0 && bytes <= warpsafe_sim::shared_memory_per_block;
  return warpsafe_sim::remember(fits ? hipSuccess : hipErrorInvalidValue);
}

/// Each multiprocessor is a host thread, which runs one block at a time.
template <class Kernel>
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel /*kernel*/, int threads,
                                                        std::size_t shared_bytes) {
  namespace sim = warpsafe_sim;
  *blocks = threads <= sim::max_threads_per_block && shared_bytes <= sim::shared_memory_per_block;
  return hipSuccess;
}

/// Knows nothing of the kernel's __launch_bounds__, so it offers a size that most allow.
template <class Kernel>
hipError_t hipOccupancyMaxPotentialBlockSize(int* blocks, int* threads, Kernel /*kernel*/,
                                             std::size_t /*shared_bytes*/ = 0, int limit = 0) {
  constexpr int usual = 256;
  *threads = limit > 0 && limit < usual ? limit : usual;
  int device = 0;
  const hipError_t error = hipGetDevice(&device);
  return error != hipSuccess
             ? error
             : hipDeviceGetAttribute(blocks, hipDeviceAttributeMultiprocessorCount, device);
}
