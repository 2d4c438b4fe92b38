// one_product ROWS OUTPUTS INPUTS warpsafe|portable|tiled|LIBRARY
// Runs one bf16 product on nested NF4 weights, with one of our paths or with bitsandbytes' library,
// prints its relative error, and fails unless that is small.
#include <dlfcn.h>
#include <warp/buffer.h>
#include <warp/gemv_4bit.h>
#include <warp/quantize_4bit.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

namespace {

warp::status multiply(const std::string& contender, const warp::bf16* x, int rows,
                      const warp::weights_4bit& weights, warp::bf16* y) {
  if (contender == "warpsafe" || contender == "portable" || contender == "tiled") {
    warp::gemv_options options;
    options.portable = contender == "portable";
    options.tiled = contender == "tiled";
    return warp::gemv_4bit(warp::dtype::bf16, {x, rows, weights.inputs}, weights, {},
                           {y, rows, weights.outputs}, nullptr, options);
  }
  using entry = void(const void*, const void*, const float*, const void*, const float*,
                     const float*, void*, const void*, int, int, int, int, int, warp::stream_t);
  void* const library = dlopen(contender.c_str(), RTLD_LAZY);
  void* const found = library != nullptr ? dlsym(library, "cgemm_4bit_bf16") : nullptr;
  if (found == nullptr) {
    return warp::status::failure(warp::status_code::invalid_argument, "%s", dlerror());
  }
  reinterpret_cast<entry*>(found)(
      x, weights.packed.data, weights.absmax.data, weights.absmax_8bit.data,
      weights.absmax_code.data, weights.absmax_offset, y, nullptr, rows,
      static_cast<int>(weights.outputs), static_cast<int>(weights.inputs), weights.blocksize,
      static_cast<int>(weights.type), nullptr);
  return {};
}

warp::status run(int rows, int outputs, int inputs, const std::string& contender) {
  std::mt19937 random(0);
  std::normal_distribution<float> normal;
  std::vector<float> dense(std::size_t{1} * outputs * inputs);
  for (float& weight : dense) {
    weight = normal(random);
  }
  std::vector<warp::bf16> x(std::size_t{1} * rows * inputs);
  for (warp::bf16& input : x) {
    input = warp::bf16(normal(random));
  }
  warp::owned_weights_4bit host;
  warp::owned_weights_4bit weights;
  WARPSAFE_TRY(warp::quantize_4bit({dense.data(), outputs, inputs},
                                   {warp::quant_type::nf4, 64, true, {}}, host));
  WARPSAFE_TRY(warp::dequantize_4bit(host.view(), {dense.data(), outputs, inputs}));
  WARPSAFE_TRY(warp::upload_4bit(host.view(), weights));

  warp::buffer<warp::bf16> device_x;
  warp::buffer<warp::bf16> device_y;
  std::vector<warp::bf16> y(std::size_t{1} * rows * outputs, warp::bf16(NAN));
  WARPSAFE_TRY(device_x.upload(x));
  WARPSAFE_TRY(device_y.upload(y));
  WARPSAFE_TRY(multiply(contender, device_x.data(), rows, weights.view(), device_y.data()));
  WARPSAFE_TRY(device_y.download(y));

  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < y.size(); ++i) {
    double exact = 0;
    for (int k = 0; k < inputs; ++k) {
      exact += static_cast<float>(x[i / outputs * inputs + k]) * dense[i % outputs * inputs + k];
    }
    error += std::pow(static_cast<float>(y[i]) - exact, 2);
    size += exact * exact;
  }
  const double relative = std::sqrt(error / size);
  std::printf("error %.5f\n", relative);
  if (relative < 1e-2) {
    return {};
  }
  return warp::status::failure(warp::status_code::runtime_error,
                               "the relative error is %g; expected under 0.01", relative);
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 5) {
    std::fprintf(stderr,
                 "usage: one_product ROWS OUTPUTS INPUTS warpsafe|portable|tiled|LIBRARY\n");
    return 2;
  }
  const auto number = [&](int index) {
    return static_cast<int>(std::strtol(arguments[index], nullptr, 10));
  };
  const warp::status result = run(number(1), number(2), number(3), arguments[4]);
  if (!result.ok()) {
    std::fprintf(stderr, "one_product: %s\n", result.message());
  }
  return result.ok() ? 0 : 1;
}
