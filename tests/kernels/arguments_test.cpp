// The pointers here are host memory, so these tests need no device. On the simulator a launch that
// slipped through would write to it.
#include "arguments.h"

#include <warp/gemv_4bit.h>
#include <warp/token_bitmask.h>

#include "support/device_test.h"
#include "support/random.h"

namespace warp::test {
namespace {

constexpr std::int64_t huge = INT64_MAX;

struct bitmask_call {
  std::vector<float> values = std::vector<float>(128, 1.0F);
  std::vector<std::uint32_t> words = std::vector<std::uint32_t>(4);
  std::vector<std::int32_t> list = {0, 1};
  dtype type = dtype::fp32;
  matrix<void> logits{values.data(), 2, 64};
  matrix<const std::uint32_t> mask{words.data(), 2, 2};
  bitmask_options options;

  [[nodiscard]] status run() const {
    return apply_token_bitmask(type, logits, mask, options, nullptr);
  }
};

struct gemv_call {
  std::vector<float> values = std::vector<float>(128, 1.0F);
  std::vector<float> input = std::vector<float>(256, 2.0F);
  std::vector<std::uint8_t> bytes = std::vector<std::uint8_t>(128);
  dtype type = dtype::fp32;
  matrix<const void> x{input.data(), 2, 64};
  weights_4bit weights{4, 64, 64, quant_type::nf4, bytes, {}, {input.data(), 4}, {}, {}, nullptr};
  span<const void> bias;
  matrix<void> y{values.data(), 2, 4};

  void nest() {
    weights.absmax.size = 1;
    weights.absmax_8bit = {bytes.data(), 4};
    weights.absmax_code = input;
    weights.absmax_offset = input.data();
  }

  [[nodiscard]] status run() const { return gemv_4bit(type, x, weights, bias, y, nullptr); }
};

template <class Call>
struct bad_call {
  const char* message;
  void (*spoil)(Call&);
};

template <class Call>
void expect_refusals(std::initializer_list<bad_call<Call>> cases) {
  for (const bad_call<Call>& bad : cases) {
    Call call;
    bad.spoil(call);
    EXPECT_TRUE(refuses(call.run(), bad.message));
    EXPECT_EQ(call.values, Call().values) << bad.message;
  }
}

TEST(Arguments, BitmaskNamesTheBadOne) {
  expect_refusals<bitmask_call>({
      {"type is not", [](auto& c) { c.type = dtype{9}; }},
      {"logits is null", [](auto& c) { c.logits.data = nullptr; }},
      {"logits is at", [](auto& c) { c.logits.data = static_cast<char*>(c.logits.data) + 2; }},
      {"logits.rows is -1", [](auto& c) { c.logits.rows = -1; }},
      {"logits.columns is -64", [](auto& c) { c.logits.columns = -64; }},
      {"logits.stride is 63; expected at least 64", [](auto& c) { c.logits.stride = 63; }},
      {"logits.stride is 9223", [](auto& c) { c.logits.stride = huge; }},
      {"mask is null", [](auto& c) { c.mask.data = nullptr; }},
      {"mask.stride is -2", [](auto& c) { c.mask.stride = -2; }},
      {"mask.columns is 9223", [](auto& c) { c.mask.columns = huge; }},
      {"mask.rows is 1; expected 2", [](auto& c) { c.mask.rows = 1; }},
      {"set tail to keep or mask", [](auto& c) { c.mask.columns = 1; }},
      {"set tail to keep or mask", [](auto& c) { c.options.vocab_size = 41; }},
      {"tail is not", [](auto& c) { c.options.tail = bitmask_tail{3}; }},
      {"vocab_size is -1", [](auto& c) { c.options.vocab_size = -1; }},
      {"vocab_size is 65; expected at most 64", [](auto& c) { c.options.vocab_size = 65; }},
      {"(logits.columns)", [](auto& c) { c.options.vocab_size = 64, c.logits.columns = 60; }},
      {"indices is null", [](auto& c) { c.options.indices.emplace(nullptr, 1); }},
      {"indices.size is -1", [](auto& c) { c.options.indices.emplace(c.list.data(), -1); }},
      {"both set", [](auto& c) { c.options.indices = c.options.row_map = c.list; }},
      {"row_map.size is 1; expected 2",
       [](auto& c) { c.options.row_map.emplace(c.list.data(), 1); }},
      {"token_mask.size is 1", [](auto& c) { c.options.token_mask.emplace(c.list.data(), 1); }},
      {"d2t.size is 2; expected 64", [](auto& c) { c.options.d2t = c.list; }},
  });
}

TEST(Arguments, BitmaskPointerFormNamesTheBadOne) {
  void* const row = nullptr;
  const std::uint32_t* const mask = nullptr;
  const auto run = [](const bitmask_row_pointers& pointers) {
    return apply_token_bitmask(dtype::fp16, pointers, {}, nullptr);
  };
  EXPECT_TRUE(refuses(run({nullptr, &mask, 1, 32, 1}), "pointers.logits is null"));
  EXPECT_TRUE(refuses(run({&row, nullptr, 1, 32, 1}), "pointers.masks is null"));
  EXPECT_TRUE(refuses(run({&row, &mask, -1, 32, 1}), "pointers.rows is -1"));
  EXPECT_TRUE(refuses(run({&row, &mask, 1, 33, 1}), "set tail"));
}

TEST(Arguments, GemvNamesTheBadOne) {
  expect_refusals<gemv_call>({
      {"type is not", [](auto& c) { c.type = dtype{9}; }},
      {"x is null", [](auto& c) { c.x.data = nullptr; }},
      {"x.rows is -2", [](auto& c) { c.x.rows = -2; }},
      {"x.columns is 32; expected 64", [](auto& c) { c.x.columns = 32; }},
      {"y is null", [](auto& c) { c.y.data = nullptr; }},
      {"y overlaps x", [](auto& c) { c.x.data = c.y.data; }},
      {"y overlaps x", [](auto& c) { c.y.data = c.input.data() + 127; }},
      {"y overlaps bias", [](auto& c) { c.bias = {c.values.data() + 7, 4}; }},
      {"y overlaps weights.packed", [](auto& c) { c.y.data = c.bytes.data() + 96; }},
      {"y overlaps weights.absmax", [](auto& c) { c.weights.absmax.data = c.values.data(); }},
      {"y.rows is 1; expected 2", [](auto& c) { c.y.rows = 1; }},
      {"y.columns is 3; expected 4", [](auto& c) { c.y.columns = 3; }},
      {"y.stride is 0", [](auto& c) { c.y.stride = 0; }},
      {"bias is null", [](auto& c) { c.bias.size = 4; }},
      {"bias.size is 256; expected 4", [](auto& c) { c.bias = c.input; }},
      {"weights.outputs is -4", [](auto& c) { c.weights.outputs = -4; }},
      {"weights.outputs is 1407", [](auto& c) { c.weights.outputs = std::int64_t{1} << 47; }},
      {"weights.inputs is 2147483648", [](auto& c) { c.weights.inputs = std::int64_t{1} << 31; }},
      {"blocksize is 0", [](auto& c) { c.weights.blocksize = 0; }},
      {"blocksize is 16", [](auto& c) { c.weights.blocksize = 16; }},
      {"blocksize is 96", [](auto& c) { c.weights.blocksize = 96; }},
      {"blocksize is 8192", [](auto& c) { c.weights.blocksize = 8192; }},
      {"weights.type is not set", [](auto& c) { c.weights.type = quant_type::unset; }},
      {"code.size is 0; expected 16", [](auto& c) { c.weights.type = quant_type::custom; }},
      {"only quant_type::custom", [](auto& c) { c.weights.code = {c.input.data(), 16}; }},
      {"weights.packed is null", [](auto& c) { c.weights.packed.data = nullptr; }},
      {"weights.packed.size is 127; expected 128", [](auto& c) { c.weights.packed.size = 127; }},
      {"weights.absmax is null", [](auto& c) { c.weights.absmax.data = nullptr; }},
      {"weights.absmax.size is 4; expected 8", [](auto& c) { c.weights.blocksize = 32; }},
      {"weights.absmax_offset is null",
       [](auto& c) { c.nest(), c.weights.absmax_offset = nullptr; }},
      {"weights.absmax_8bit.size is 0", [](auto& c) { c.nest(), c.weights.absmax_8bit = {}; }},
      {"weights.absmax_code.size is 16",
       [](auto& c) { c.nest(), c.weights.absmax_code.size = 16; }},
      {"weights.absmax.size is 4; expected 1",
       [](auto& c) { c.nest(), c.weights.absmax.size = 4; }},
  });
}

TEST(Arguments, TheRowLimitNamesABadBlocksize) {
  std::int64_t rows = 0;
  EXPECT_TRUE(refuses(gemv_4bit_row_limit(dtype::bf16, 4096, 48, {}, rows), "blocksize is 48"));
}

TEST(Arguments, OverlapIsThatOfTheElements) {
  const std::uint8_t memory[64] = {};
  random_source random(4);
  const auto draw = [&](std::uint64_t& bytes) {
    const matrix<const void> view(memory + random.between(0, 20), random.between(0, 4),
                                  random.between(0, 5), random.between(0, 12));
    for (std::int64_t i = 0; i < view.rows * view.columns; ++i) {
      bytes |= std::uint64_t{1} << (static_cast<const std::uint8_t*>(view.data) - memory +
                                    i / view.columns * view.stride + i % view.columns);
    }
    return detail::footprint(view, 1);
  };
  for (int i = 0; i < 20000; ++i) {
    std::uint64_t bytes[2] = {};
    const detail::footprint first = draw(bytes[0]);
    const detail::footprint second = draw(bytes[1]);
    ASSERT_EQ(first.overlaps(second), (bytes[0] & bytes[1]) != 0) << "draw " << i;
  }
}

TEST(Arguments, ZeroRowsSucceedWithoutALaunch) {
  EXPECT_TRUE(
      apply_token_bitmask(dtype::bf16, {nullptr, 0, 64}, {nullptr, 0, 2}, {}, nullptr).ok());
  gemv_call call;
  call.x = {nullptr, 0, 64};
  call.y = {nullptr, 0, 4};
  EXPECT_TRUE(call.run().ok());
}

}  // namespace
}  // namespace warp::test
