// Streams, graphs and launch validation.
#include <sim/limits.h>

#include <optional>
#include <utility>

#include "block.h"
#include "devices.h"

namespace sim = warp::sim::detail;

struct ihipGraph {
  std::vector<sim::kernel_launch> launches;
};

struct hipGraphExec {
  ihipGraph graph;
};

struct ihipStream_t {
  int device;
  std::optional<ihipGraph> capture;
};

namespace {

bool capturing(hipStream_t stream) { return stream != nullptr && stream->capture.has_value(); }

bool within_limits(const sim::launch_shape& shape) {
  const auto within = [](std::uint64_t value, std::uint64_t limit) {
    return value >= 1 && value <= limit;
  };
  const dim3 block = shape.block;
  const std::uint64_t plane = std::uint64_t{block.x} * block.y;
  return within(plane, sim::max_threads_per_block) &&
         within(plane * block.z, sim::max_threads_per_block) &&
         within(shape.grid.x, sim::max_grid_x) && within(shape.grid.y, sim::max_grid_y) &&
         within(shape.grid.z, sim::max_grid_z) &&
         shape.shared_bytes <= sim::shared_memory_per_block;
}

hipError_t run_or_record(const sim::kernel_launch& launch, hipStream_t stream) {
  if (stream != nullptr && stream->capture) {
    stream->capture->launches.push_back(launch);
    return hipSuccess;
  }
  return sim::remember(sim::run_grid(launch));
}

}  // namespace

hipError_t sim::submit(const launch_shape& shape, hipStream_t stream,
                       std::function<void()> thread) {
  int device = 0;
  if (const hipError_t error = hipStreamGetDevice(stream, &device); error != hipSuccess) {
    return error;
  }
  if (!within_limits(shape)) {
    return remember(hipErrorInvalidConfiguration);
  }
  return run_or_record({shape, lanes_of(device), std::move(thread)}, stream);
}

hipError_t hipStreamCreate(hipStream_t* stream) {
  int device = 0;
  const hipError_t error = hipGetDevice(&device);
  *stream = error == hipSuccess ? new ihipStream_t{device, std::nullopt} : nullptr;
  return error;
}

hipError_t hipStreamDestroy(hipStream_t stream) {
  if (stream == nullptr) {
    return sim::remember(hipErrorInvalidValue);
  }
  delete stream;
  return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
  return capturing(stream) ? sim::remember(hipErrorStreamCaptureUnsupported) : hipSuccess;
}

hipError_t hipStreamGetDevice(hipStream_t stream, int* ordinal) {
  if (stream == nullptr) {
    return hipGetDevice(ordinal);
  }
  *ordinal = stream->device;
  return hipSuccess;
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode /*mode*/) {
  if (stream == nullptr) {
    return sim::remember(hipErrorStreamCaptureUnsupported);
  }
  if (stream->capture) {
    return sim::remember(hipErrorIllegalState);
  }
  stream->capture.emplace();
  return hipSuccess;
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status) {
  *status = capturing(stream) ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone;
  return hipSuccess;
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
  if (stream == nullptr || !stream->capture) {
    return sim::remember(hipErrorIllegalState);
  }
  *graph = new ihipGraph(std::move(*stream->capture));
  stream->capture.reset();
  return hipSuccess;
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* executable, hipGraph_t graph,
                                        unsigned long long flags) {
  if (graph == nullptr || flags != 0) {
    return sim::remember(hipErrorInvalidValue);
  }
  *executable = new hipGraphExec{*graph};
  return hipSuccess;
}

hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
  for (const sim::kernel_launch& launch : executable->graph.launches) {
    if (const hipError_t error = run_or_record(launch, stream); error != hipSuccess) {
      return error;
    }
  }
  return hipSuccess;
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
  delete executable;
  return hipSuccess;
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
  delete graph;
  return hipSuccess;
}
