// Streams, events and graphs.
#include "streams.h"

#include <hip/hip_runtime.h>

#include <utility>
#include <vector>

#include "allocations.h"
#include "devices.h"

namespace sim = warpsafe_sim;

struct ihipGraph {
  std::vector<std::function<hipError_t()>> work;
};

struct hipGraphExec {
  ihipGraph graph;
};

struct ihipStream_t {
  int device;
  bool is_capturing;
  ihipGraph capture;
};

struct ihipEvent_t {
  bool is_recorded;
  long long nanoseconds;
};

namespace {

template <class T>
hipError_t create_handle(T** handle, T value) {
  if (handle == nullptr) {
    return sim::remember(hipErrorInvalidValue);
  }
  *handle = sim::allocations::of<T>().add(new T(std::move(value)));
  return hipSuccess;
}

template <class T>
hipError_t check_handle(T* handle) {
  return sim::allocations::of<T>().has(handle) ? hipSuccess : sim::remember(hipErrorInvalidHandle);
}

template <class T>
hipError_t destroy_handle(T* handle) {
  if (!sim::allocations::of<T>().remove(handle)) {
    return sim::remember(hipErrorInvalidHandle);
  }
  delete handle;
  return hipSuccess;
}

hipError_t check_stream(hipStream_t stream) {
  return stream == nullptr ? sim::check_current_device() : check_handle(stream);
}

bool is_capturing(hipStream_t stream) { return stream != nullptr && stream->is_capturing; }

}  // namespace

hipError_t sim::enqueue(hipStream_t stream, const std::function<hipError_t()>& work) {
  WARPSAFE_SIM_TRY(check_stream(stream))
  if (is_capturing(stream)) {
    stream->capture.work.push_back(work);
    return hipSuccess;
  }
  return remember(work());
}

hipError_t sim::require_eager(hipStream_t stream) {
  WARPSAFE_SIM_TRY(check_stream(stream))
  return is_capturing(stream) ? remember(hipErrorStreamCaptureUnsupported) : hipSuccess;
}

hipError_t hipStreamCreate(hipStream_t* stream) {
  int device = 0;
  WARPSAFE_SIM_TRY(hipGetDevice(&device))
  return create_handle(stream, {device, false, {}});
}

hipError_t hipStreamDestroy(hipStream_t stream) { return destroy_handle(stream); }

hipError_t hipStreamSynchronize(hipStream_t stream) {
  WARPSAFE_SIM_TRY(sim::require_eager(stream))
  return sim::finish_waiting();
}

hipError_t hipStreamGetDevice(hipStream_t stream, int* ordinal) {
  WARPSAFE_SIM_TRY(check_stream(stream))
  return stream == nullptr ? hipGetDevice(ordinal) : sim::answer(ordinal, stream->device);
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned /*flags*/) {
  WARPSAFE_SIM_TRY(check_handle(event))
  return sim::require_eager(stream);
}

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* argument) {
  if (function == nullptr) {
    return sim::remember(hipErrorInvalidValue);
  }
  return sim::enqueue(stream, [=] {
    function(argument);
    return hipSuccess;
  });
}

hipError_t hipEventCreate(hipEvent_t* event) { return create_handle(event, {}); }
hipError_t hipEventDestroy(hipEvent_t event) { return destroy_handle(event); }

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  WARPSAFE_SIM_TRY(hipStreamWaitEvent(stream, event))
  *event = {true, clock64()};
  return hipSuccess;
}

hipError_t hipEventSynchronize(hipEvent_t event) {
  WARPSAFE_SIM_TRY(check_handle(event))
  return sim::finish_waiting();
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  WARPSAFE_SIM_TRY(check_handle(start))
  WARPSAFE_SIM_TRY(check_handle(stop))
  if (!start->is_recorded || !stop->is_recorded) {
    return sim::remember(hipErrorInvalidHandle);
  }
  return sim::answer(milliseconds,
                     static_cast<float>(stop->nanoseconds - start->nanoseconds) / 1e6F);
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode /*mode*/) {
  if (stream == nullptr) {
    return sim::remember(hipErrorStreamCaptureUnsupported);
  }
  WARPSAFE_SIM_TRY(check_handle(stream))
  return std::exchange(stream->is_capturing, true) ? sim::remember(hipErrorIllegalState)
                                                   : hipSuccess;
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status) {
  WARPSAFE_SIM_TRY(check_stream(stream))
  return sim::answer(
      status, is_capturing(stream) ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone);
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
  WARPSAFE_SIM_TRY(check_stream(stream))
  if (!is_capturing(stream)) {
    return sim::remember(hipErrorIllegalState);
  }
  stream->is_capturing = false;
  return create_handle(graph, std::exchange(stream->capture, {}));
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* executable, hipGraph_t graph,
                                        unsigned long long flags) {
  WARPSAFE_SIM_TRY(check_handle(graph))
  return flags != 0 ? sim::remember(hipErrorNotSupported) : create_handle(executable, {*graph});
}

hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
  WARPSAFE_SIM_TRY(check_handle(executable))
  for (const auto& work : executable->graph.work) {
    WARPSAFE_SIM_TRY(sim::enqueue(stream, work))
  }
  return hipSuccess;
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) { return destroy_handle(executable); }
hipError_t hipGraphDestroy(hipGraph_t graph) { return destroy_handle(graph); }
