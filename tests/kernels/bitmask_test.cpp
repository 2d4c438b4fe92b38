#include <cmath>
#include <numeric>

#include "kernels/bitmask_case.h"

namespace warp::test {
namespace {

WARPSAFE_SUITE(Bitmask, device_test);

TEST_P(Bitmask, StaysInsideAViewAtEveryAlignment) {
  for (const dtype type : every_dtype) {
    for (int first_column = 0; first_column < 66; ++first_column) {
      SCOPED_TRACE("first column " + std::to_string(first_column));
      bitmask_case call(type, 2, 100);
      call.row_gap = 4;
      call.first_column = first_column;
      EXPECT_GT(call.overwritten(), 0);
      call.draw_mask(2, 4, 0.0);
      EXPECT_EQ(call.overwritten(), 200);
    }
  }
}

TEST_P(Bitmask, KeepsTheOneAllowedTokenOfEverySecondMaskRow) {
  bitmask_case call(dtype::fp32, 3, 41);
  call.draw_mask(3, 2, 0.0, 4);
  call.vocab_size = 41;
  for (std::size_t row = 0; row < 3; ++row) {
    call.mask[4 * row + 1] = 1U << 8;
  }
  EXPECT_EQ(call.overwritten(), 3 * 40);
}

TEST_P(Bitmask, AnAllOnesMaskChangesNothingAloneOrBroadcast) {
  for (const int rows : {1, 5}) {
    bitmask_case call(dtype::bf16, rows, 128);
    call.draw_mask(rows, 4, 1.0, 0);
    EXPECT_EQ(call.overwritten(), 0);
  }
}

TEST_P(Bitmask, TheTailIsTheCallersChoice) {
  bitmask_case call(dtype::bf16, 2, 151936);
  call.draw_mask(2, (151669 + 31) / 32, 1.0);
  call.tail = bitmask_tail::keep;
  EXPECT_EQ(call.overwritten(), 0);
  call.tail = bitmask_tail::mask;
  EXPECT_EQ(call.overwritten(), 2 * (151936 - 151680));
  call.vocab_size = 151669;
  EXPECT_EQ(call.overwritten(), 2 * (151936 - 151669));
  call.draw_mask(2, call.mask_words, 0.0);
  call.tail = bitmask_tail::keep;
  EXPECT_EQ(call.overwritten(), 2 * 151669);
}

TEST_P(Bitmask, IndicesPickRowsOfBothMatrices) {
  bitmask_case call(dtype::fp16, 4, 3000);
  call.draw_mask(2, 94, 0.0);
  call.indices = {0, 1};
  EXPECT_EQ(call.overwritten(), 2 * 3000);
  call.indices = std::vector<std::int32_t>();
  EXPECT_EQ(call.overwritten(), 0);
}

TEST_P(Bitmask, SkipsRowsOutOfRange) {
  bitmask_case call(dtype::fp32, 4, 64);
  call.draw_mask(3, 2, 0.0);
  call.indices = {-1, 1, 3, 4, INT32_MAX, INT32_MIN};
  EXPECT_EQ(call.overwritten(), 64);
  call.indices.reset();
  call.row_map = {4, 3, -1};
  EXPECT_EQ(call.overwritten(), 64);
}

TEST_P(Bitmask, TreatsDraftTokensOutOfRangeAsTheTail) {
  bitmask_case call(dtype::bf16, 1, 4);
  call.draw_mask(1, 2, 1.0);
  call.d2t = {-1, 62, 62, INT32_MAX};
  EXPECT_EQ(call.overwritten(), 3);
  call.tail = bitmask_tail::keep;
  EXPECT_EQ(call.overwritten(), 0);
}

TEST_P(Bitmask, HandlesMoreRowsThanAGridHas) {
  bitmask_case call(dtype::bf16, 70000, 9);
  call.through_every_kernel = false;
  EXPECT_GT(call.overwritten(), 0);
}

TEST_P(Bitmask, AnEmptyMaskMakesEveryColumnTheTail) {
  bitmask_case call(dtype::fp16, 3, 70);
  call.draw_mask(3, 0);
  call.tail = bitmask_tail::mask;
  EXPECT_EQ(call.overwritten(), 3 * 70);
}

TEST_P(Bitmask, HandlesAModelSizedVocabulary) {
  for (const dtype type : every_dtype) {
    for (const double allowed : {0.5, 0.01, 0.0005, 0.9999}) {
      bitmask_case call(type, 5, 50257);
      call.draw_mask(5, call.mask_words, allowed);
      EXPECT_GT(call.overwritten(), 0);
    }
  }
}

void draw_rows(random_source& random, bitmask_case& call) {
  std::vector<std::int32_t> order(call.rows);
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin(), order.begin() + random.bits() % call.rows, order.end());
  order.resize(1 + random.bits() % call.rows);
  switch (random.between(0, 3)) {
    case 0:
      call.indices = order;
      break;
    case 1:
      call.row_map = order;
      call.mask_rows = static_cast<std::int64_t>(order.size());
      break;
    case 2:
      call.through_pointers = true;
      return;
    default:
      break;
  }
  if (random.chance(0.3)) {
    call.token_mask.emplace(call.rows);
    for (std::int32_t& entry : *call.token_mask) {
      entry = random.pick({0, 1, -7});
    }
  }
}

TEST_P(Bitmask, MatchesTheReferenceOnRandomCalls) {
  std::int64_t overwritten = 0;
  for (std::uint32_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    random_source random(seed);
    const dtype type = every_dtype[seed % 3];
    const int rows = random.between(1, 9);
    const int columns = random.between(1, random.pick({40, 3000, 20000}));
    bitmask_case call(type, rows, columns);
    call.row_gap = random.pick({0, 1, 3, 8});
    call.first_column = random.between(0, 70);
    call.tail = random.pick({bitmask_tail::keep, bitmask_tail::mask});
    draw_rows(random, call);

    int tokens = random.chance(0.3) ? random.between(1, columns) : columns;
    if (random.chance(0.25)) {
      tokens = 4 * columns;
      call.d2t.emplace(columns);
      for (std::int32_t& offset : *call.d2t) {
        offset = random.between(-20, 4 * columns);
      }
    }
    const int words = (tokens + 31) / 32 + random.pick({0, 0, 2});
    const double allowed = random.pick({0.5, 0.02, 0.98});
    call.draw_mask(call.mask_rows, words, allowed, random.pick({words, words + 3, 0}));
    if (random.chance(0.5)) {
      call.vocab_size = tokens;
    }
    overwritten += call.overwritten();
  }
  EXPECT_GT(overwritten, 0);
}

TEST_P(Bitmask, SkipsNullRowPointers) {
  device_array<float> logits(std::vector<float>(2, 1.0F));
  device_array<std::uint32_t> word(std::vector<std::uint32_t>{0});
  device_array<void*> rows(std::vector<void*>{nullptr, logits.data(), logits.data() + 1});
  device_array<const std::uint32_t*> masks({word.data(), nullptr, word.data()});
  must(apply_token_bitmask(dtype::fp32, {rows.data(), masks.data(), 3, 1, 1}, {}, nullptr));
  EXPECT_EQ(logits.read(), (std::vector<float>{1.0F, -INFINITY}));
}

TEST_P(Bitmask, ReplaysInAGraphWithANewMask) {
  device_array<float> logits(std::vector<float>(3, 1.0F));
  device_array<std::uint32_t> mask(std::vector<std::uint32_t>{0b000});
  graph captured([&](stream_t stream) {
    return apply_token_bitmask(dtype::fp32, {logits.data(), 1, 3}, {mask.data(), 1, 1}, {}, stream);
  });
  mask.assign({0b101});
  captured.replay();
  EXPECT_EQ(logits.read(), (std::vector<float>{1.0F, -INFINITY, 1.0F}));
}

}  // namespace
}  // namespace warp::test
