// What every operator does with its tensors: check them, and find their device and stream.
#pragma once

#include <torch/csrc/stable/tensor.h>
#include <warp/dtype.h>
#include <warp/status.h>
#include <warp/views.h>

#include <cstdint>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "device.h"

namespace warp::detail::binding {

using torch::headeronly::ScalarType;
using torch::stable::Tensor;
using optional_tensor = std::optional<Tensor>;
using extents = torch::headeronly::IntHeaderOnlyArrayRef;

/// These print as they do in Python.
struct shown_shape {
  extents values;
};
struct shown_dtype {
  ScalarType value;
};
std::ostream& operator<<(std::ostream& out, shown_shape shape);
std::ostream& operator<<(std::ostream& out, shown_dtype type);

/// One call of an operator. While it lives, the device of its leading tensor is current. Each check
/// throws a message that names the operator and the argument.
class call {
 public:
  call(const char* function, const char* leader_name, const Tensor& leader);

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    std::ostringstream message;
    ((message << function_ << ": ") << ... << parts);
    throw std::runtime_error(message.str());
  }

  /// The leading tensor's element type.
  [[nodiscard]] dtype type() const { return type_; }
  [[nodiscard]] stream_t stream() const { return scope_.stream(); }
  /// Follows the launch, and throws its failure.
  void finish(const status& launched) const;

  void check_device(const char* name, const Tensor& tensor) const;
  void check_dtype(const char* name, const Tensor& tensor, ScalarType expected) const;
  void check_contiguous(const char* name, const Tensor& tensor) const;
  void check_vector(const char* name, const Tensor& tensor) const;

  /// The data of a tensor that is only read, or of an aligned copy that lasts for this call. A
  /// checkpoint that is mapped into memory can leave a tensor at any byte.
  [[nodiscard]] const void* aligned_data(const Tensor& tensor) const;

  /// The elements of a contiguous tensor of any shape.
  template <class T>
  span<const T> elements(const char* name, const Tensor& tensor, ScalarType expected) const {
    check_device(name, tensor);
    check_dtype(name, tensor, expected);
    check_contiguous(name, tensor);
    return {static_cast<const T*>(aligned_data(tensor)), tensor.numel()};
  }

 private:
  [[nodiscard]] int checked_index() const;

  const char* function_;
  const char* leader_name_;
  torch::stable::Device device_;
  dtype type_ = dtype::fp32;
  device_scope scope_;
  mutable std::vector<Tensor> copies_;
};

}  // namespace warp::detail::binding
