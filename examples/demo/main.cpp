// Runs both kernels at Llama 3 8B's shapes and checks them on the host. This is plain C++.
#include <warp/buffer.h>
#include <warp/gemv_4bit.h>
#include <warp/quantize_4bit.h>
#include <warp/token_bitmask.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <random>
#include <vector>

#include "../each_device.h"

namespace {

struct timing {
  int copies;
  int rounds;
  const char* unit;
};

timing timing_for([[maybe_unused]] const warp::device& device) {
#ifdef WARPSAFE_BACKEND_SIM
  return {1, 1, "us on the CPU simulator"};
#else
  if (std::strstr(device.name, "warpsafe-run") != nullptr) {
    return {1, 1, "us emulated on the CPU"};
  }
  // Launches rotate over enough copies to outgrow the cache, as a model's layers do.
  return {16, 20, "us a launch"};
#endif
}

template <class T>
std::vector<T> random_values(std::int64_t count, std::uint32_t seed) {
  std::minstd_rand engine(seed);
  std::uniform_real_distribution<float> draw(-1, 1);
  std::vector<T> values(count);
  std::generate(values.begin(), values.end(), [&] { return T(draw(engine)); });
  return values;
}

template <class Launch>
warp::status time_launches(const timing& plan, Launch launch, double& microseconds) {
  WARPSAFE_TRY(launch(0));  // The first launch loads the code.
  WARPSAFE_TRY(warp::synchronize(nullptr));
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < plan.rounds * plan.copies; ++i) {
    WARPSAFE_TRY(launch(i % plan.copies));
  }
  WARPSAFE_TRY(warp::synchronize(nullptr));
  const std::chrono::duration<double, std::micro> elapsed =
      std::chrono::steady_clock::now() - start;
  microseconds = elapsed.count() / (plan.rounds * plan.copies);
  return {};
}

warp::status report(const timing& plan, const char* kernel, std::int64_t wrong, std::int64_t count,
                    double microseconds) {
  std::printf("  %-42s %lld of %lld wrong, %.1f %s\n", kernel, static_cast<long long>(wrong),
              static_cast<long long>(count), microseconds, plan.unit);
  return wrong == 0 ? warp::status()
                    : warp::status::failure(warp::status_code::runtime_error,
                                            "%s differs from the reference", kernel);
}

warp::status run_bitmask(const timing& plan) {
  constexpr std::int64_t rows = 64;
  constexpr std::int64_t vocab = 128256;
  const auto logits = random_values<warp::bf16>(rows * vocab, 1);
  std::vector<std::uint32_t> mask(rows * vocab / 32);
  std::generate(mask.begin(), mask.end(), std::mt19937(2));

  warp::buffer<std::uint32_t> device_mask;
  WARPSAFE_TRY(device_mask.upload(mask));
  std::vector<warp::buffer<warp::bf16>> device_logits(plan.copies);
  for (auto& copy : device_logits) {
    WARPSAFE_TRY(copy.upload(logits));
  }
  double microseconds = 0;
  WARPSAFE_TRY(time_launches(
      plan,
      [&](int copy) {
        return warp::apply_token_bitmask(warp::dtype::bf16,
                                         {device_logits[copy].data(), rows, vocab},
                                         {device_mask.data(), rows, vocab / 32}, {}, nullptr);
      },
      microseconds));

  std::vector<warp::bf16> result;
  WARPSAFE_TRY(device_logits[0].download(result));
  std::int64_t wrong = 0;
  for (std::size_t i = 0; i < result.size(); ++i) {
    const bool allowed = (mask[i / 32] >> i % 32 & 1U) != 0;
    wrong += result[i].bits != (allowed ? logits[i] : warp::bf16(-INFINITY)).bits ? 1 : 0;
  }
  return report(plan, "token bitmask, 64 x 128256 bf16", wrong, rows * vocab, microseconds);
}

warp::status run_gemv(const timing& plan) {
  constexpr std::int64_t outputs = 14336;
  constexpr std::int64_t inputs = 4096;
  std::vector<float> dense = random_values<float>(outputs * inputs, 3);
  const auto x = random_values<warp::bf16>(inputs, 4);
  warp::quantize_options options;
  options.nested = true;
  warp::owned_weights_4bit weights;
  WARPSAFE_TRY(warp::quantize_4bit({dense.data(), outputs, inputs}, options, weights));

  std::vector<warp::owned_weights_4bit> device_weights(plan.copies);
  for (auto& copy : device_weights) {
    WARPSAFE_TRY(warp::upload_4bit(weights.view(), copy));
  }
  warp::buffer<warp::bf16> device_x;
  warp::buffer<warp::bf16> device_y;
  std::vector<warp::bf16> y(outputs, warp::bf16(NAN));
  WARPSAFE_TRY(device_x.upload(x));
  WARPSAFE_TRY(device_y.upload(y));
  double microseconds = 0;
  WARPSAFE_TRY(time_launches(
      plan,
      [&](int copy) {
        return warp::gemv_4bit(warp::dtype::bf16, {device_x.data(), 1, inputs},
                               device_weights[copy].view(), {}, {device_y.data(), 1, outputs},
                               nullptr);
      },
      microseconds));

  WARPSAFE_TRY(device_y.download(y));
  WARPSAFE_TRY(warp::dequantize_4bit(weights.view(), {dense.data(), outputs, inputs}));
  std::int64_t wrong = 0;
  for (std::int64_t n = 0; n < outputs; ++n) {
    double exact = 0;
    double squares = 0;
    for (std::int64_t k = 0; k < inputs; ++k) {
      const double term = double{dense[n * inputs + k]} * static_cast<float>(x[k]);
      exact += term;
      squares += term * term;
    }
    // The result is rounded to bf16. Tensor cores also round each weight, and those errors add in
    // quadrature.
    const double tolerance = 0x1p-8 * (std::abs(exact) + 4 * std::sqrt(squares));
    wrong += std::abs(static_cast<float>(y[n]) - exact) <= tolerance ? 0 : 1;
  }
  return report(plan, "4-bit GEMV, 14336 x 4096 nested NF4, bf16", wrong, outputs, microseconds);
}

}  // namespace

int main() {
  std::printf("%-10s %-6s %-13s %-14s %s\n", "target", "lanes", "thread limit", "shared memory",
              "evidence");
  for (const warp::target& row : warp::targets) {
    std::printf("%-10s %-6d %-13d %-14lld %s\n", row.name, row.lanes, row.max_threads_per_block,
                static_cast<long long>(row.shared_memory_per_block), row.evidence);
  }
  return on_each_device([](const warp::device& device) {
    std::printf("\ndevice %d: %s (%s, %d lanes)\n", device.ordinal, device.name,
                device.architecture, device.lanes);
    WARPSAFE_TRY(run_bitmask(timing_for(device)));
    return run_gemv(timing_for(device));
  });
}
