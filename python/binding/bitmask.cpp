// The token bitmask under TensorRT-LLM's and xgrammar's conventions.
#include <torch/csrc/stable/library.h>
#include <warp/token_bitmask.h>

#include <limits>
#include <string>

#include "call.h"

namespace warp::detail::binding {
namespace {

constexpr int tokens_per_word = std::numeric_limits<std::uint32_t>::digits;

/// A vector counts as one row.
template <class T>
matrix<T> rows_of(const call& self, const char* name, const Tensor& tensor, T* data) {
  const extents sizes = tensor.sizes();
  const extents strides = tensor.strides();
  if (sizes.size() != 1 && sizes.size() != 2) {
    self.refuse(name, " has shape ", shown_shape{sizes}, "; expected 1 or 2 dimensions");
  }
  if (strides.back() != 1 && sizes.back() > 1 && tensor.numel() > 0) {
    self.refuse(name, " has strides ", shown_shape{strides}, "; expected a last stride of 1");
  }
  if (sizes.size() == 1) {
    return {data, 1, sizes[0]};
  }
  return {data, sizes[0], sizes[1], strides[0]};
}

matrix<const std::uint32_t> mask_rows(const call& self, const Tensor& bitmask) {
  self.check_device("bitmask", bitmask);
  if (bitmask.scalar_type() != ScalarType::UInt32) {
    self.check_dtype("bitmask", bitmask, ScalarType::Int);
  }
  return rows_of(self, "bitmask", bitmask,
                 static_cast<const std::uint32_t*>(bitmask.const_data_ptr()));
}

std::optional<span<const std::int32_t>> integers(const call& self, const char* name,
                                                 const optional_tensor& tensor) {
  if (!tensor) {
    return std::nullopt;
  }
  self.check_vector(name, *tensor);
  return self.elements<std::int32_t>(name, *tensor, ScalarType::Int);
}

void apply(const call& self, const Tensor& logits, const Tensor& bitmask,
           const bitmask_options& options) {
  const auto scores = rows_of(self, "logits", logits, logits.mutable_data_ptr());
  const auto mask = mask_rows(self, bitmask);
  if (!options.indices && !options.row_map && mask.rows != scores.rows) {
    self.refuse("bitmask has ", mask.rows, " rows; expected ", scores.rows, ", as logits has");
  }
  if (options.tail == bitmask_tail::refuse && !options.d2t &&
      mask.columns * tokens_per_word < scores.columns) {
    self.refuse("bitmask covers ", mask.columns * tokens_per_word, " tokens; expected at least ",
                scores.columns, ", the columns of logits");
  }
  self.finish(apply_token_bitmask(self.type(), scores, mask, options, self.stream()));
}

void check_contiguous_matrix(const call& self, const char* name, const Tensor& tensor) {
  if (tensor.dim() != 2) {
    self.refuse(name, " has shape ", shown_shape{tensor.sizes()}, "; expected 2 dimensions");
  }
  self.check_contiguous(name, tensor);
}

void logits_bitmask(const Tensor& logits, const Tensor& bitmask, const optional_tensor& token_mask,
                    const optional_tensor& d2t) {
  const call self("logits_bitmask", "logits", logits);
  check_contiguous_matrix(self, "logits", logits);
  check_contiguous_matrix(self, "bitmask", bitmask);
  bitmask_options options;
  options.token_mask = integers(self, "token_mask", token_mask);
  options.d2t = integers(self, "d2t", d2t);
  apply(self, logits, bitmask, options);
}

void apply_token_bitmask_inplace(const Tensor& logits, const Tensor& bitmask,
                                 std::optional<std::int64_t> vocab_size,
                                 const optional_tensor& indices, const optional_tensor& row_map,
                                 const std::string& tail) {
  const call self("apply_token_bitmask_inplace", "logits", logits);
  bitmask_options options;
  options.vocab_size = vocab_size;
  if (tail == "keep") {
    options.tail = bitmask_tail::keep;
  } else if (tail == "mask") {
    options.tail = bitmask_tail::mask;
  } else if (tail != "refuse") {
    self.refuse("tail is '", tail, "'; expected 'keep', 'mask' or 'refuse'");
  }
  options.indices = integers(self, "indices", indices);
  options.row_map = integers(self, "row_map", row_map);
  apply(self, logits, bitmask, options);
}

void implement(torch::stable::detail::StableLibrary& library) {
  library.impl("logits_bitmask", TORCH_BOX(&logits_bitmask));
  library.impl("apply_token_bitmask_inplace", TORCH_BOX(&apply_token_bitmask_inplace));
}

}  // namespace

STABLE_TORCH_LIBRARY_FRAGMENT(warpsafe, library) {
  library.def(
      "logits_bitmask(Tensor(a!) logits, Tensor bitmask, Tensor? token_mask=None, "
      "Tensor? d2t=None) -> ()");
  library.def(
      "apply_token_bitmask_inplace(Tensor(a!) logits, Tensor bitmask, int? vocab_size=None, "
      "Tensor? indices=None, Tensor? row_map=None, str tail=\"keep\") -> ()");
}

// Both keys in every build, so that a tensor on the wrong kind of device is refused by name.
STABLE_TORCH_LIBRARY_IMPL(warpsafe, CPU, library) { implement(library); }
STABLE_TORCH_LIBRARY_IMPL(warpsafe, CUDA, library) { implement(library); }

}  // namespace warp::detail::binding
