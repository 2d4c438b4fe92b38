// The 4-bit product. The tensors have the names that bitsandbytes' gemm_4bit gives them.
#include <torch/csrc/stable/library.h>
#include <torch/csrc/stable/ops.h>
#include <warp/gemv_4bit.h>

#include <algorithm>
#include <climits>
#include <string>
#include <vector>

#include "call.h"

namespace warp::detail::binding {
namespace {

span<const std::uint8_t> packed_bytes(const call& self, const Tensor& packed, std::int64_t outputs,
                                      std::int64_t inputs) {
  self.check_device("B", packed);
  self.check_contiguous("B", packed);
  const ScalarType storage = packed.scalar_type();
  if (storage != ScalarType::Byte && storage != ScalarType::Half &&
      storage != ScalarType::BFloat16 && storage != ScalarType::Float) {
    self.refuse("B has dtype ", shown_dtype{storage},
                "; expected uint8, float16, bfloat16 or float32");
  }
  const auto bytes = packed.numel() * static_cast<std::int64_t>(packed.element_size());
  std::int64_t count = 0;
  if (outputs < 0 || __builtin_mul_overflow(outputs, inputs, &count) ||
      bytes != count / 2 + count % 2) {
    self.refuse("B holds ", bytes, " bytes; expected half a byte for each of ", outputs, " x ",
                inputs, " weights");
  }
  return {static_cast<const std::uint8_t*>(packed.const_data_ptr()), bytes};
}

quant_type built_in_type(const call& self, const std::string& name) {
  if (name != "nf4" && name != "fp4") {
    self.refuse("quant_type is '", name, "'; expected 'nf4' or 'fp4'");
  }
  return name == "nf4" ? quant_type::nf4 : quant_type::fp4;
}

Tensor multiply(const Tensor& x, const Tensor& packed, std::int64_t outputs, std::int64_t inputs,
                const Tensor& absmax, std::int64_t blocksize, const std::string& type_name,
                const optional_tensor& bias, const optional_tensor& absmax_8bit,
                const optional_tensor& absmax_code, const optional_tensor& absmax_offset,
                const optional_tensor& code, bool portable, bool dependent_launch) {
  const call self("gemv_4bit", "A", x);
  const extents shape = x.sizes();
  if (shape.empty() || shape.back() != inputs) {
    self.refuse("A has shape ", shown_shape{shape}, "; expected a last extent of ", inputs,
                ", the inputs of B");
  }

  weights_4bit weights;
  weights.outputs = outputs;
  weights.inputs = inputs;
  weights.blocksize = static_cast<int>(std::clamp<std::int64_t>(blocksize, INT_MIN, INT_MAX));
  weights.type = code ? quant_type::custom : built_in_type(self, type_name);
  weights.packed = packed_bytes(self, packed, outputs, inputs);
  weights.absmax = self.elements<float>("absmax", absmax, ScalarType::Float);
  if (code) {
    weights.code = self.elements<float>("code", *code, ScalarType::Float);
  }
  if (absmax_8bit) {
    weights.absmax_8bit =
        self.elements<std::uint8_t>("absmax_8bit", *absmax_8bit, ScalarType::Byte);
  }
  if (absmax_code) {
    weights.absmax_code = self.elements<float>("absmax_code", *absmax_code, ScalarType::Float);
  }
  optional_tensor offset = absmax_offset;
  if (offset) {
    // A checkpoint loaded under a 16-bit default dtype has a 16-bit offset.
    const ScalarType stored = offset->scalar_type();
    if (stored == ScalarType::Half || stored == ScalarType::BFloat16) {
      offset = torch::stable::to(*offset, ScalarType::Float);
    }
    const auto value = self.elements<float>("absmax_offset", *offset, ScalarType::Float);
    if (value.size != 1) {
      self.refuse("absmax_offset has ", value.size, " elements; expected 1");
    }
    weights.absmax_offset = value.data;
  }

  span<const void> addend;
  if (bias) {
    self.check_vector("bias", *bias);
    addend = self.elements<void>("bias", *bias, x.scalar_type());
    if (addend.size != outputs) {
      self.refuse("bias has ", addend.size, " elements; expected ", outputs, ", the outputs of B");
    }
  }

  std::int64_t rows = 1;
  for (std::size_t i = 0; i + 1 < shape.size(); ++i) {
    rows *= shape[i];
  }
  const Tensor dense = x.is_contiguous() ? x : torch::stable::contiguous(x);
  std::vector<std::int64_t> result_shape(shape.begin(), shape.end());
  result_shape.back() = outputs;
  Tensor y = torch::stable::new_empty(x, result_shape);
  gemv_options options;
  options.portable = portable;
  options.dependent_launch = dependent_launch;
  self.finish(gemv_4bit(self.type(), {self.aligned_data(dense), rows, inputs}, weights, addend,
                        {y.mutable_data_ptr(), rows, outputs}, self.stream(), options));
  return y;
}

void implement(torch::stable::detail::StableLibrary& library) {
  library.impl("gemv_4bit", TORCH_BOX(&multiply));
}

}  // namespace

STABLE_TORCH_LIBRARY_FRAGMENT(warpsafe, library) {
  library.def(
      "gemv_4bit(Tensor A, Tensor B, int outputs, int inputs, Tensor absmax, int blocksize, "
      "str quant_type, Tensor? bias=None, Tensor? absmax_8bit=None, Tensor? absmax_code=None, "
      "Tensor? absmax_offset=None, Tensor? code=None, bool portable=False, "
      "bool dependent_launch=False) -> Tensor");
}

STABLE_TORCH_LIBRARY_IMPL(warpsafe, CPU, library) { implement(library); }
STABLE_TORCH_LIBRARY_IMPL(warpsafe, CUDA, library) { implement(library); }

}  // namespace warp::detail::binding
