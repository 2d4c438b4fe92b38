#include <warp/buffer.h>
#include <warp/quantize_4bit.h>

#include <algorithm>
#include <cmath>
#include <new>
#include <numeric>
#include <utility>
#include <vector>

#include "gemv/layout.h"

namespace warp {
namespace {

template <class T>
using host_array = std::vector<T>;

template <template <class> class Array>
struct weight_arrays {
  Array<std::uint8_t> packed, absmax_8bit;
  Array<float> code, absmax, absmax_code, absmax_offset;

  /// `format` with its arrays replaced by these.
  [[nodiscard]] weights_4bit attached_to(weights_4bit format) const {
    format.packed = packed;
    format.code = code;
    format.absmax = absmax;
    format.absmax_8bit = absmax_8bit;
    format.absmax_code = absmax_code;
    format.absmax_offset = absmax_offset.data();
    return format;
  }
};

/// Finds a code's nearest entry. A tie goes to the lower value, and equal values to the first.
class nearest_entry {
 public:
  explicit nearest_entry(span<const float> code) : entries_(code.size) {
    std::iota(entries_.begin(), entries_.end(), 0);
    std::sort(entries_.begin(), entries_.end(), [&](int a, int b) {
      return std::pair(code.data[a], a) < std::pair(code.data[b], b);
    });
    entries_.erase(std::unique(entries_.begin(), entries_.end(),
                               [&](int a, int b) { return code.data[a] == code.data[b]; }),
                   entries_.end());
    for (std::size_t i = 1; i < entries_.size(); ++i) {
      midpoints_.push_back((code.data[entries_[i - 1]] + code.data[entries_[i]]) / 2);
    }
  }

  /// bitsandbytes gives a block of zeros entry 0, whatever that holds.
  std::uint8_t operator()(float value, float absmax) const {
    if (absmax == 0) {
      return 0;
    }
    const float scaled = value / absmax;
    return entries_[std::count_if(midpoints_.begin(), midpoints_.end(),
                                  [&](float midpoint) { return midpoint < scaled; })];
  }

 private:
  std::vector<std::uint8_t> entries_;
  std::vector<float> midpoints_;
};

/// bitsandbytes' "dynamic map": for each of seven decades, the midpoints of 2^d pieces of [0.1, 1].
std::vector<float> dynamic_map() {
  std::vector<float> code = {0.0F, 1.0F};
  for (int decade = 0; decade < 7; ++decade) {
    const int pieces = 1 << decade;
    for (int piece = 0; piece < pieces; ++piece) {
      const double midpoint = 0.1 + 0.9 * (piece + 0.5) / pieces;
      const auto magnitude = static_cast<float>(midpoint * std::pow(10.0, decade - 6));
      code.insert(code.end(), {magnitude, -magnitude});
    }
  }
  std::sort(code.begin(), code.end());
  return code;
}

/// Replaces plain scales by their 8-bit distances from the mean.
void nest_scales(weight_arrays<host_array>& arrays) {
  constexpr std::size_t group = weights_4bit::blocks_per_nested_scale;
  std::vector<float> scales = std::exchange(arrays.absmax, {});
  const double total = std::accumulate(scales.begin(), scales.end(), 0.0);
  const auto mean = static_cast<float>(total / std::max(1.0, static_cast<double>(scales.size())));
  arrays.absmax_offset = {mean};
  arrays.absmax_code = dynamic_map();
  arrays.absmax.resize(detail::divide_up(scales.size(), group));
  for (std::size_t block = 0; block < scales.size(); ++block) {
    scales[block] -= mean;
    arrays.absmax[block / group] = std::max(arrays.absmax[block / group], std::abs(scales[block]));
  }
  const nearest_entry nearest(arrays.absmax_code);
  for (std::size_t block = 0; block < scales.size(); ++block) {
    arrays.absmax_8bit.push_back(nearest(scales[block], arrays.absmax[block / group]));
  }
}

span<const float> code_of(const weights_4bit& weights) {
  return weights.type == quant_type::custom
             ? weights.code
             : span<const float>(detail::built_in_code(weights.type));
}

/// Element i of the flattened matrix is in byte i / 2, an even one in the high nibble.
int nibble_shift(std::int64_t index) { return index % 2 == 0 ? 4 : 0; }

/// Calls `visit(element, flat index)` in order.
template <class T, class Visit>
void for_each_element(matrix<T> view, Visit visit) {
  for (std::int64_t row = 0; row < view.rows; ++row) {
    for (std::int64_t column = 0; column < view.columns; ++column) {
      visit(view.data[row * view.stride + column], row * view.columns + column);
    }
  }
}

}  // namespace

status quantize_4bit(matrix<const float> weights, const quantize_options& options,
                     owned_weights_4bit& result) try {
  constexpr detail::argument_checks check("quantize_4bit");
  WARPSAFE_TRY(check.input("weights", weights, sizeof(float)));
  weights_4bit format;
  format.outputs = weights.rows;
  format.inputs = weights.columns;
  format.blocksize = options.blocksize;
  format.type = options.type;
  format.code = options.code;
  WARPSAFE_TRY(detail::check_format(check, format));

  auto arrays = std::make_shared<weight_arrays<host_array>>();
  arrays->code.assign(options.code.data, options.code.data + options.code.size);
  if (!std::all_of(arrays->code.begin(), arrays->code.end(),
                   [](float value) { return std::abs(value) <= 1; })) {
    return check.refuse("code", "has a value outside [-1, 1]; divide it by its largest magnitude");
  }

  const std::int64_t count = weights.rows * weights.columns;
  const int block_shift = __builtin_ctz(options.blocksize);
  arrays->packed.resize(detail::divide_up<std::int64_t>(count, 2));
  arrays->absmax.resize(detail::divide_up<std::int64_t>(count, options.blocksize));
  std::int64_t not_finite = -1;
  for_each_element(weights, [&](float value, std::int64_t index) {
    not_finite = not_finite < 0 && !std::isfinite(value) ? index : not_finite;
    float& absmax = arrays->absmax[index >> block_shift];
    absmax = std::max(absmax, std::abs(value));
  });
  if (not_finite >= 0) {
    return status::failure(status_code::invalid_argument,
                           "quantize_4bit: weights has NaN or infinity at row %lld, column %lld; "
                           "expected finite values",
                           static_cast<long long>(not_finite / weights.columns),
                           static_cast<long long>(not_finite % weights.columns));
  }

  const nearest_entry nearest(code_of(format));
  for_each_element(weights, [&](float value, std::int64_t index) {
    arrays->packed[index / 2] |= nearest(value, arrays->absmax[index >> block_shift])
                                 << nibble_shift(index);
  });
  if (options.nested) {
    nest_scales(*arrays);
  }
  result.view_ = arrays->attached_to(format);
  result.arrays_ = std::move(arrays);
  return {};
} catch (const std::bad_alloc&) {
  return status::failure(
      status_code::limit_exceeded,
      "quantize_4bit: host memory cannot hold %lld x %lld weights at half a byte "
      "each; quantise fewer rows at a time",
      static_cast<long long>(weights.rows), static_cast<long long>(weights.columns));
}

status dequantize_4bit(const weights_4bit& weights, matrix<float> result) {
  constexpr detail::argument_checks check("dequantize_4bit");
  WARPSAFE_TRY(detail::check_weights(check, weights));
  WARPSAFE_TRY(check.output("result", result, sizeof(float)));
  WARPSAFE_TRY(check.equal("result.rows", result.rows, weights.outputs, "weights.outputs"));
  WARPSAFE_TRY(check.equal("result.columns", result.columns, weights.inputs, "weights.inputs"));

  const auto scale_of = [&](std::int64_t block) {
    if (!detail::is_nested(weights)) {
      return weights.absmax.data[block];
    }
    return std::fma(weights.absmax_code.data[weights.absmax_8bit.data[block]],
                    weights.absmax.data[block / weights_4bit::blocks_per_nested_scale],
                    *weights.absmax_offset);
  };
  const float* const code = code_of(weights).data;
  float scale = 0;
  for_each_element(result, [&](float& value, std::int64_t index) {
    if ((index & (weights.blocksize - 1)) == 0) {
      scale = scale_of(index / weights.blocksize);
    }
    value = code[weights.packed.data[index / 2] >> nibble_shift(index) & 0xf] * scale;
  });
  return {};
}

status upload_4bit(const weights_4bit& weights, owned_weights_4bit& result) {
  WARPSAFE_TRY(detail::check_weights(detail::argument_checks("upload_4bit"), weights));
  auto arrays = std::make_shared<weight_arrays<buffer>>();
  WARPSAFE_TRY(arrays->packed.upload(weights.packed));
  WARPSAFE_TRY(arrays->code.upload(weights.code));
  WARPSAFE_TRY(arrays->absmax.upload(weights.absmax));
  if (detail::is_nested(weights)) {
    WARPSAFE_TRY(arrays->absmax_8bit.upload(weights.absmax_8bit));
    WARPSAFE_TRY(arrays->absmax_code.upload(weights.absmax_code));
    WARPSAFE_TRY(arrays->absmax_offset.upload({weights.absmax_offset, 1}));
  }
  result.view_ = arrays->attached_to(weights);
  result.arrays_ = std::move(arrays);
  return {};
}

}  // namespace warp
