// PyTorch's devices and streams. The simulator's build takes CPU tensors in place of a GPU's.
#pragma once

#include <torch/csrc/stable/accelerator.h>
#include <warp/runtime.h>

#include <optional>

namespace warp::detail::binding {

#ifdef WARPSAFE_BACKEND_SIM
constexpr bool simulated = true;
#else
constexpr bool simulated = false;
#endif

/// Makes a GPU current while it lives.
class device_scope {
 public:
  explicit device_scope(int index) {
    if constexpr (!simulated) {
      if (torch::stable::accelerator::getCurrentDeviceIndex() != index) {
        guard_.emplace(index);
      }
      TORCH_ERROR_CODE_CHECK(aoti_torch_get_current_cuda_stream(index, &stream_));
    }
  }

  /// PyTorch's current stream on that GPU.
  [[nodiscard]] stream_t stream() const { return static_cast<stream_t>(stream_); }

  /// Follows a launch: a CPU tensor must be complete when its operator returns.
  status finish() const { return simulated ? synchronize(stream()) : status(); }

 private:
  std::optional<torch::stable::accelerator::DeviceGuard> guard_;
  void* stream_ = nullptr;
};

}  // namespace warp::detail::binding
