// One GEMV on raw arrays, run on the device and in fp64. It shares no code or table with the
// library.
#pragma once

#include <warp/gemv_4bit.h>
#include <warp/matrix_support.h>

#include <cmath>
#include <cstring>
#include <functional>
#include <utility>

#include "support/device_test.h"
#include "support/random.h"

namespace warp::test {

/// As printed by bitsandbytes' get_4bit_type.
inline std::vector<float> published_code(quant_type type) {
  constexpr std::uint32_t nf4[] = {0xbf800000, 0xbf3239b1, 0xbf066b30, 0xbeca32a0,
                                   0xbe91a24d, 0xbe3d353f, 0xbdba7871, 0x00000000,
                                   0x3da2faff, 0x3e24cae3, 0x3e7c04dd, 0x3ead033a,
                                   0x3ee1a4b8, 0x3f1007ab, 0x3f3913b3, 0x3f800000};
  constexpr std::uint32_t fp4[] = {0x00000000, 0x3baaaaab, 0x3f2aaaab, 0x3f800000,
                                   0x3eaaaaab, 0x3f000000, 0x3e2aaaab, 0x3e800000,
                                   0x00000000, 0xbbaaaaab, 0xbf2aaaab, 0xbf800000,
                                   0xbeaaaaab, 0xbf000000, 0xbe2aaaab, 0xbe800000};
  std::vector<float> code(16);
  std::memcpy(code.data(), type == quant_type::nf4 ? nf4 : fp4, sizeof nf4);
  return code;
}

inline bool has_matrix_cores() {
  device current{};
  must(current_device(current));
  return warp::has_matrix_cores(current);
}

struct gemv_format {
  quant_type type = quant_type::nf4;
  int blocksize = 64;
  bool nested = false;
};

struct gemv_case {
  dtype type;
  std::int64_t rows, outputs, inputs;
  gemv_format format;
  std::vector<std::uint8_t> packed, absmax_8bit;
  std::vector<float> code, absmax, absmax_code, absmax_offset, x, bias;
  int packed_offset = 0;
  int x_offset = 0;
  int x_gap = 0;
  int y_gap = 3;
  gemv_options options;
  /// Stands in for gemv_4bit, as a kernel of `other_path`.
  std::function<status(matrix<const void>, const weights_4bit&, const void* bias, matrix<void>)>
      other_kernel;
  gemv_path other_path = gemv_path::tensor_core;
  mutable gemv_path path = gemv_path::portable;  ///< Of the latest check().

  gemv_case(dtype element, std::int64_t m, std::int64_t n, std::int64_t k, gemv_format layout = {})
      : type(element), rows(m), outputs(n), inputs(k), format(layout) {
    random_source random(static_cast<std::uint32_t>(n * 8191 + k));
    const std::int64_t blocks = (n * k + format.blocksize - 1) / format.blocksize;
    packed = random.integers<std::uint8_t>((n * k + 1) / 2);
    code =
        format.type == quant_type::custom ? random.reals(16, -2, 2) : published_code(format.type);
    absmax = random.reals(format.nested ? (blocks + 255) / 256 : blocks, 0.05F, 1);
    if (format.nested) {
      absmax_8bit = random.integers<std::uint8_t>(blocks);
      absmax_code = random.reals(256, -1, 1);
      absmax_offset = {1.25F};
    }
    x = random.reals(m * k, -1, 1);
  }

  void draw_bias() { bias = random_source(3).reals(outputs, -4, 4); }

  /// Sets every weight from `nibble_at(output, input)`, with scales of 1.
  template <class Nibble>
  void set_weights(Nibble nibble_at) {
    std::fill(absmax.begin(), absmax.end(), format.nested ? 0.0F : 1.0F);
    std::fill(absmax_offset.begin(), absmax_offset.end(), 1.0F);
    std::fill(packed.begin(), packed.end(), 0);
    for (std::int64_t i = 0; i < outputs * inputs; ++i) {
      packed[i / 2] |= nibble_at(i / inputs, i % inputs) << (i % 2 == 0 ? 4 : 0);
    }
  }

  [[nodiscard]] double weight(std::int64_t i, const std::vector<float>& values) const {
    const std::int64_t block = i / format.blocksize;
    const double scale =
        format.nested
            ? double{absmax_code[absmax_8bit[block]]} * absmax[block / 256] + absmax_offset[0]
            : absmax[block];
    return values[i % 2 == 0 ? packed[i / 2] >> 4 : packed[i / 2] & 15] * scale;
  }

  /// Checks y against the reference and the bytes around it, and returns y.
  // NOLINTNEXTLINE(modernize-use-nodiscard): most callers want only the checks.
  std::vector<float> check() const {
    if (type == dtype::fp32) {
      return run<float>(0x1p-24);
    }
    return type == dtype::fp16 ? run<fp16>(0x1p-11) : run<bf16>(0x1p-8);
  }

  /// Checks the path that the call takes by itself, and then the portable one.
  void check_with_portable() const {
    check();
    if (path != gemv_path::portable) {
      gemv_case again = *this;
      again.options.portable = true;
      again.check();
    }
  }

 private:
  static constexpr int guard = 40;

  template <class T>
  static double rounded(float value) {
    return static_cast<float>(T(value));
  }

  /// Matrix cores take the code in T. The other paths keep it in fp32.
  template <class T>
  [[nodiscard]] std::vector<float> code_as_multiplied() const {
    std::vector<float> values = code;
    if (path != gemv_path::portable && path != gemv_path::fine) {
      std::transform(code.begin(), code.end(), values.begin(),
                     [](float value) { return static_cast<float>(T(value)); });
    }
    return values;
  }

  /// NaN between the rows spoils any result that reads there.
  template <class T>
  static std::vector<T> laid_out(const std::vector<float>& values, std::int64_t columns, int gap) {
    std::vector<T> result;
    for (std::size_t i = 0; i < values.size(); ++i) {
      result.insert(result.end(), i > 0 && i % columns == 0 ? gap : 0, T(NAN));
      result.push_back(T(values[i]));
    }
    return result;
  }

  template <class T>
  [[nodiscard]] std::vector<T> call(const std::vector<T>& poisoned) const {
    device_array<std::uint8_t> device_packed(packed, packed_offset);
    device_array<std::uint8_t> device_8bit(absmax_8bit);
    device_array<float> device_code(format.type == quant_type::custom ? code
                                                                      : std::vector<float>());
    device_array<float> device_absmax(absmax);
    device_array<float> device_absmax_code(absmax_code);
    device_array<float> device_offset(absmax_offset);
    device_array<T> device_x(laid_out<T>(x, inputs, x_gap), x_offset);
    device_array<T> device_bias(laid_out<T>(bias, outputs, 0));
    device_array<T> y(poisoned);
    const weights_4bit weights{
        outputs,     inputs,        format.blocksize, format.type,        device_packed,
        device_code, device_absmax, device_8bit,      device_absmax_code, device_offset.data()};
    const matrix<const void> input(device_x.data(), rows, inputs, inputs + x_gap);
    must(gemv_4bit_path(type, input, weights, options, path));
    path = other_kernel ? other_path : path;
    const matrix<void> output(y.data() + guard, rows, outputs, outputs + y_gap);
    must(other_kernel
             ? other_kernel(input, weights, bias.empty() ? nullptr : device_bias.data(), output)
             : gemv_4bit(type, input, weights, device_bias, output, nullptr, options));
    return y.read();
  }

  template <class T>
  [[nodiscard]] std::vector<float> run(double rounding) const {
    const T poison(NAN);
    std::vector<T> y = call(std::vector<T>(guard + rows * (outputs + y_gap) + guard, poison));
    std::vector<double> input(x.size());
    std::transform(x.begin(), x.end(), input.begin(), rounded<T>);

    const std::vector<float> values = code_as_multiplied<T>();

    std::vector<float> result(rows * outputs);
    std::vector<double> weights(inputs);
    int wrong = 0;
    for (std::int64_t n = 0; n < outputs; ++n) {
      for (std::int64_t k = 0; k < inputs; ++k) {
        weights[k] = weight(n * inputs + k, values);
      }
      for (std::int64_t m = 0; m < rows; ++m) {
        double exact = bias.empty() ? 0 : rounded<T>(bias[n]);
        double magnitude = std::abs(exact);
        for (std::int64_t k = 0; k < inputs; ++k) {
          exact += weights[k] * input[m * inputs + k];
          magnitude += std::abs(weights[k] * input[m * inputs + k]);
        }
        // One rounding to T, plus a few fp32 roundings of the terms: 16-bit sums would fail this.
        const double tolerance = rounding * std::abs(exact) + 0x1p-21 * magnitude + 0x1p-25;
        const auto found =
            static_cast<float>(std::exchange(y[guard + m * (outputs + y_gap) + n], poison));
        result[m * outputs + n] = found;
        if (found != exact && !(std::abs(found - exact) <= tolerance) && ++wrong <= 3) {
          ADD_FAILURE() << "y[" << m << "][" << n << "] is " << found << ", expected " << exact;
        }
      }
    }
    EXPECT_EQ(wrong, 0);
    EXPECT_TRUE(std::all_of(y.begin(), y.end(), [](T value) {
      return std::isnan(static_cast<float>(value));
    })) << "a guard element was written";
    return result;
  }
};

}  // namespace warp::test
