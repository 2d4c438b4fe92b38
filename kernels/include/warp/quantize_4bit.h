// Makes and reads 4-bit weights on the host. Plain C++ can include this; link warpsafe::kernels.
#pragma once

#include <warp/status.h>
#include <warp/weights_4bit.h>

#include <cstdint>
#include <memory>

namespace warp {

struct quantize_options {
  quant_type type = quant_type::nf4;
  int blocksize = 64;
  bool nested = false;     ///< bitsandbytes' compress_statistics.
  span<const float> code;  ///< With quant_type::custom only: 16 values in [-1, 1], in any order.
};

/// Owns the arrays of a weights_4bit, in host or in device memory. Copies share them.
class owned_weights_4bit {
 public:
  [[nodiscard]] const weights_4bit& view() const { return view_; }

 private:
  friend status quantize_4bit(matrix<const float> weights, const quantize_options& options,
                              owned_weights_4bit& result);
  friend status upload_4bit(const weights_4bit& weights, owned_weights_4bit& result);

  weights_4bit view_;
  std::shared_ptr<const void> arrays_;
};

/// Quantises an [N, K] host matrix of finite values into host memory.
status quantize_4bit(matrix<const float> weights, const quantize_options& options,
                     owned_weights_4bit& result);

/// Expands weights in host memory into an [N, K] host matrix.
status dequantize_4bit(const weights_4bit& weights, matrix<float> result);

/// Copies weights from host memory to the current device, and waits for the copy.
status upload_4bit(const weights_4bit& weights, owned_weights_4bit& result);

}  // namespace warp
