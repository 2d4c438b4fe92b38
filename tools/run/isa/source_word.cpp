#include "run/isa/source_word.h"

#include <map>
#include <mutex>
#include <numeric>

namespace warp::detail::run {
namespace {

/// Instructions that use the same constant share one row of it, which then stays in the cache.
const row* row_of(u32 value) {
  struct constants {
    std::mutex mutex;
    std::map<u32, row> rows;
  };
  auto& known = immortal<constants>();
  const std::scoped_lock lock(known.mutex);
  const auto [entry, is_new] = known.rows.try_emplace(value);
  if (is_new) {
    entry->second.fill(value);
  }
  return &entry->second;
}

constexpr row lane_numbers = [] {
  row numbers{};
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}();

/// Calls `use` with the function that applies the word's selection.
template <class Use>
void with_selection(const source_word& word, Use use) {
  const int up = 32 - word.width - word.shift;
  const int down = 32 - word.width;
  const int low = word.shift;
  const int high = word.high_shift;
  switch (word.select) {
    case source_word::selection::whole:
    case source_word::selection::field:
      use([=](u32 bits) { return bits << up >> down; });
      break;
    case source_word::selection::signed_field:
      use([=](u32 bits) { return static_cast<u32>(static_cast<i32>(bits << up) >> down); });
      break;
    case source_word::selection::halves:
      use([=](u32 bits) { return (bits >> low & 0xffff) | bits >> high << 16; });
      break;
    case source_word::selection::widened_half:
      use([=](u32 bits) { return to_bits<float>(from_bits<half>(bits >> low)); });
      break;
  }
}

u32 modified(const source_word& word, u32 bits) {
  with_selection(word, [&](auto select) { bits = (select(bits) & word.keep) ^ word.flip; });
  return bits;
}

}  // namespace

source_word source_word::of(const operand& given, value_type type, int word) {
  const auto index = static_cast<u16>(given.index + word);
  if (type.kind == value_type::form::lane) {
    return {.constant = &lane_numbers, .from = origin::constant};
  }
  if (type.kind == value_type::form::flag) {
    if (given.is_scalar()) {
      return {.index = index, .from = origin::mask};
    }
    if (given.kind != operand::form::null && given.integer != 0 && given.integer != -1) {
      throw not_modelled("a constant as a lane mask");
    }
    return {.constant = row_of(given.integer & 1), .from = origin::constant};
  }
  if (given.is_vector() || given.is_scalar()) {
    if (word >= given.count) {
      throw not_modelled("a register that is narrower than its type");
    }
    return {.index = index, .from = given.is_vector() ? origin::vector : origin::scalar};
  }
  return {.constant = row_of(bit_field(constant_bits(given, type), 32 * word, 32)),
          .from = origin::constant};
}

void source_word::settle() {
  is_modified = select != selection::whole || keep != ~0U || flip != 0;
  if (from == origin::constant && is_modified) {
    *this = {.constant = row_of(modified(*this, constant->front())), .from = origin::constant};
  }
}

void source_word::modify(const u32* in, int lanes, row& out) const {
  with_selection(*this, [in, lanes, &out, kept = keep, flipped = flip](auto selected) {
    each_lane(lanes, [&](long lane) { out[lane] = (selected(in[lane]) & kept) ^ flipped; });
  });
}

const u32* source_word::compute(const wave& w, row& spare) const {
  if (from == origin::scalar) {
    const u32 value = is_modified ? modified(*this, w.s[index]) : w.s[index];
    each_lane(w.lanes, [&](long lane) { spare[lane] = value; });
  } else if (from == origin::mask) {
    each_lane_with(w.read_mask(index), w.lanes,
                   [&](long lane, u32 fill) { spare[lane] = fill & 1; });
  } else {
    modify(w.v[index].data(), w.lanes, spare);
  }
  return spare.data();
}

}  // namespace warp::detail::run
