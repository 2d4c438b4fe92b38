// The part of HIP's host API that the simulator implements. What is missing does not compile.
// Work runs when it is submitted, so a stream is only a device and a place to capture a graph.
#pragma once

#include <hip/hip_vector_types.h>

#include <cstddef>
#include <cstdint>

// The ROCm release whose headers the simulator follows.
// NOLINTBEGIN(modernize-macro-to-enum): users test these with #if.
#define HIP_VERSION_MAJOR 7
#define HIP_VERSION_MINOR 2
#define HIP_VERSION_PATCH 0
#define HIP_VERSION (HIP_VERSION_MAJOR * 10000000 + HIP_VERSION_MINOR * 100000 + HIP_VERSION_PATCH)
// NOLINTEND(modernize-macro-to-enum)

// X(name, value, meaning)
#define WARPSAFE_SIM_HIP_ERRORS(X)                                                      \
  X(hipSuccess, 0, "no error")                                                          \
  X(hipErrorInvalidValue, 1, "invalid argument")                                        \
  X(hipErrorOutOfMemory, 2, "out of memory")                                            \
  X(hipErrorInvalidConfiguration, 9, "the grid or block is beyond the device's limits") \
  X(hipErrorInsufficientDriver, 35, "the driver is too old")                            \
  X(hipErrorNoDevice, 100, "WARPSAFE_SIM_DEVICES lists no device")                      \
  X(hipErrorInvalidDevice, 101, "no device has that number")                            \
  X(hipErrorInvalidHandle, 400, "invalid resource handle")                              \
  X(hipErrorIllegalState, 401, "the stream's capture is in another state")              \
  X(hipErrorNotReady, 600, "device not ready")                                          \
  X(hipErrorIllegalAddress, 700, "an illegal memory access was encountered")            \
  X(hipErrorLaunchOutOfResources, 701, "too many resources requested for launch")       \
  X(hipErrorLaunchFailure, 719, "the simulator found a fault and printed it on stderr") \
  X(hipErrorNotSupported, 801, "the simulator does not support this operation")         \
  X(hipErrorStreamCaptureUnsupported, 900, "not permitted while a stream is capturing") \
  X(hipErrorUnknown, 999, "unknown error")

// X(name, member of hipDeviceProp_t)
#define WARPSAFE_SIM_HIP_ATTRIBUTES(X)                                          \
  X(hipDeviceAttributeWarpSize, warpSize)                                       \
  X(hipDeviceAttributeMaxThreadsPerBlock, maxThreadsPerBlock)                   \
  X(hipDeviceAttributeMaxBlockDimX, maxThreadsDim[0])                           \
  X(hipDeviceAttributeMaxBlockDimY, maxThreadsDim[1])                           \
  X(hipDeviceAttributeMaxBlockDimZ, maxThreadsDim[2])                           \
  X(hipDeviceAttributeMaxGridDimX, maxGridSize[0])                              \
  X(hipDeviceAttributeMaxGridDimY, maxGridSize[1])                              \
  X(hipDeviceAttributeMaxGridDimZ, maxGridSize[2])                              \
  X(hipDeviceAttributeMaxSharedMemoryPerBlock, sharedMemPerBlock)               \
  X(hipDeviceAttributeSharedMemPerBlockOptin, sharedMemPerBlockOptin)           \
  X(hipDeviceAttributeMultiprocessorCount, multiProcessorCount)                 \
  X(hipDeviceAttributeMaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor) \
  X(hipDeviceAttributeComputeCapabilityMajor, major)                            \
  X(hipDeviceAttributeComputeCapabilityMinor, minor)

// NOLINTBEGIN(performance-enum-size): these have the size of HIP's own.
enum hipError_t {
#define WARPSAFE_SIM_ERROR(name, value, meaning) name = (value),
  WARPSAFE_SIM_HIP_ERRORS(WARPSAFE_SIM_ERROR)
#undef WARPSAFE_SIM_ERROR
};
constexpr hipError_t hipErrorMemoryAllocation = hipErrorOutOfMemory;
constexpr hipError_t hipErrorInvalidResourceHandle = hipErrorInvalidHandle;

enum hipMemcpyKind {
  hipMemcpyHostToHost,
  hipMemcpyHostToDevice,
  hipMemcpyDeviceToHost,
  hipMemcpyDeviceToDevice,
  hipMemcpyDefault,
};
enum hipStreamCaptureStatus { hipStreamCaptureStatusNone, hipStreamCaptureStatusActive };
enum hipStreamCaptureMode {
  hipStreamCaptureModeGlobal,
  hipStreamCaptureModeThreadLocal,
  hipStreamCaptureModeRelaxed,
};
enum hipDeviceAttribute_t {
#define WARPSAFE_SIM_ATTRIBUTE(name, member) name,
  WARPSAFE_SIM_HIP_ATTRIBUTES(WARPSAFE_SIM_ATTRIBUTE)
#undef WARPSAFE_SIM_ATTRIBUTE
};
enum hipFuncAttribute { hipFuncAttributeMaxDynamicSharedMemorySize = 8 };
// NOLINTEND(performance-enum-size)

// A flag, but as a literal it is also a null stream, and programs pass it as one.
#define hipStreamDefault 0  // NOLINT(modernize-macro-to-enum)
constexpr unsigned hipStreamNonBlocking = 1;
constexpr unsigned hipEventDefault = 0;
constexpr unsigned hipEventBlockingSync = 1;
constexpr unsigned hipEventDisableTiming = 2;
constexpr unsigned hipHostMallocDefault = 0;
constexpr unsigned hipHostMallocPortable = 1;
constexpr unsigned hipHostMallocMapped = 2;
constexpr unsigned hipHostRegisterDefault = 0;
constexpr unsigned hipMemAttachGlobal = 1;
constexpr int hipCpuDeviceId = -1;

struct hipDeviceProp_t {
  char name[256];
  char gcnArchName[256];
  int major;  ///< 0, as is `minor`: this is no real chip.
  int minor;
  int warpSize;
  int multiProcessorCount;
  int maxThreadsPerBlock;
  int maxThreadsPerMultiProcessor;
  int maxThreadsDim[3];
  int maxGridSize[3];
  int managedMemory;
  int canMapHostMemory;
  std::size_t sharedMemPerBlock;
  std::size_t sharedMemPerBlockOptin;
  std::size_t sharedMemPerMultiprocessor;
  std::size_t totalGlobalMem;
};

using hipStream_t = struct ihipStream_t*;
using hipEvent_t = struct ihipEvent_t*;
using hipGraph_t = struct ihipGraph*;
using hipGraphNode_t = struct hipGraphNode*;
using hipGraphExec_t = struct hipGraphExec*;
using hipHostFn_t = void (*)(void*);
using hipDeviceptr_t = void*;

constexpr ihipStream_t* hipStreamPerThread = nullptr;
constexpr ihipStream_t* hipStreamLegacy = nullptr;

const char* hipGetErrorName(hipError_t error);
const char* hipGetErrorString(hipError_t error);
hipError_t hipGetLastError();
hipError_t hipPeekAtLastError();

hipError_t hipInit(unsigned flags);
hipError_t hipGetDeviceCount(int* count);
hipError_t hipGetDevice(int* ordinal);
hipError_t hipSetDevice(int ordinal);
hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int ordinal);
hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int ordinal);
hipError_t hipDeviceSynchronize();
hipError_t hipDeviceReset();
hipError_t hipRuntimeGetVersion(int* version);
hipError_t hipDriverGetVersion(int* version);

hipError_t hipMalloc(void** memory, std::size_t bytes);
hipError_t hipMallocPitch(void** memory, std::size_t* pitch, std::size_t width, std::size_t height);
hipError_t hipFree(void* memory);
hipError_t hipFreeAsync(void* memory, hipStream_t stream);
hipError_t hipMemGetInfo(std::size_t* free_bytes, std::size_t* total_bytes);
hipError_t hipMemcpy(void* to, const void* from, std::size_t bytes, hipMemcpyKind kind);
hipError_t hipMemcpyAsync(void* to, const void* from, std::size_t bytes, hipMemcpyKind kind,
                          hipStream_t stream = nullptr);
hipError_t hipMemcpy2D(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                       std::size_t width, std::size_t height, hipMemcpyKind kind);
hipError_t hipMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from,
                            std::size_t from_pitch, std::size_t width, std::size_t height,
                            hipMemcpyKind kind, hipStream_t stream = nullptr);
hipError_t hipMemset(void* memory, int value, std::size_t bytes);
hipError_t hipMemsetAsync(void* memory, int value, std::size_t bytes, hipStream_t stream = nullptr);

hipError_t hipStreamCreate(hipStream_t* stream);
hipError_t hipStreamDestroy(hipStream_t stream);
hipError_t hipStreamSynchronize(hipStream_t stream);
hipError_t hipStreamGetDevice(hipStream_t stream, int* ordinal);
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags = 0);
hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* argument);

hipError_t hipEventCreate(hipEvent_t* event);
hipError_t hipEventDestroy(hipEvent_t event);
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream = nullptr);
hipError_t hipEventSynchronize(hipEvent_t event);
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop);

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode);
hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status);
hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph);
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* executable, hipGraph_t graph,
                                        unsigned long long flags);
hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream);
hipError_t hipGraphExecDestroy(hipGraphExec_t executable);
hipError_t hipGraphDestroy(hipGraph_t graph);

#include <sim/runtime_forms.h>
