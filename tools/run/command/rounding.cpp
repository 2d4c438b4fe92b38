#include "run/command/rounding.h"

#include <iomanip>

#include "run/isa/numbers.h"

namespace warp::detail::run {
namespace {

u64 bytes_of(number_kind kind) {
  if (kind == number_kind::f64) {
    return 8;
  }
  return kind == number_kind::f16 || kind == number_kind::bf16 ? 2 : 4;
}

double default_tolerance(number_kind kind) {
  switch (kind) {
    case number_kind::f64:
      return 0x1p-36;
    case number_kind::f16:
      return 0x1p-8;
    case number_kind::bf16:
      return 0x1p-6;
    default:
      return 0x1p-13;
  }
}

u64 bits_at(std::string_view bytes, u64 index, u64 size) {
  u64 bits = 0;
  bytes.copy(reinterpret_cast<char*>(&bits), size, std::min<u64>(index, bytes.size()));
  return bits;
}

/// The number that holds this byte.
double value_at(number_kind kind, std::string_view bytes, u64 index) {
  const u64 bits = bits_at(bytes, index - index % bytes_of(kind), bytes_of(kind));
  switch (kind) {
    case number_kind::f64:
      return from_bits<double>(bits);
    case number_kind::f16:
      return from_bits<half>(bits);
    case number_kind::bf16:
      return from_bits<bfloat>(bits);
    default:
      return from_bits<float>(bits);
  }
}

}  // namespace

rounding_judge::rounding_judge(number_type type, std::string_view a, std::string_view b,
                               const std::function<bool(u64)>& is_of_kind,
                               std::optional<double> tolerance)
    : a_(a), b_(b) {
  const number_kind kind = type.kind;
  // Integer instructions on a float most often round it to bf16, and otherwise keep it a float.
  std::vector<number_kind> kinds{kind};
  if (kind == number_kind::reshaped_f32 || kind == number_kind::integer) {
    kinds = kind == number_kind::integer ? std::vector<number_kind>{}
                                         : std::vector{number_kind::f32, number_kind::bf16};
  }
  for (const number_kind as : kinds) {
    std::vector<double> sizes;
    for (u64 index = 0; index < a.size(); index += bytes_of(as)) {
      const double smaller =
          std::min(std::abs(value_at(as, a, index)), std::abs(value_at(as, b, index)));
      if (std::isfinite(smaller) && smaller != 0 && is_of_kind(index)) {
        sizes.push_back(smaller);
      }
    }
    const auto median = sizes.begin() + static_cast<std::ptrdiff_t>(sizes.size() / 2);
    std::ranges::nth_element(sizes, median);
    readings_.push_back(
        {.kind = as,
         .tolerance = tolerance.value_or(default_tolerance(std::max(as, type.coarsest))),
         .typical = sizes.empty() ? 0 : *median});
  }
}

bool rounding_judge::is_rounding(u64 index) const {
  return std::ranges::any_of(readings_, [&](const reading& as) {
    const auto is_close = [&](u64 at) {
      const double x = value_at(as.kind, a_, at);
      const double y = value_at(as.kind, b_, at);
      return x == y || (std::isnan(x) && std::isnan(y)) ||
             std::abs(x - y) <=
                 as.tolerance * std::max(std::min(std::abs(x), std::abs(y)), as.typical);
    };
    return is_close(index) && is_close(index + 2);
  });
}

std::string describe_value(number_kind kind, std::string_view bytes, u64 index) {
  const std::string word = concat(hex{bits_at(bytes, index, 4)});
  if (kind == number_kind::integer) {
    return concat(static_cast<i32>(bits_at(bytes, index, 4)), " (", word, ')');
  }
  const std::string second =
      bytes_of(kind) == 2 ? concat(' ', value_at(kind, bytes, index + 2)) : "";
  return concat(std::setprecision(kind == number_kind::f64 ? 15 : 7), value_at(kind, bytes, index),
                second, " (", word, ')');
}

}  // namespace warp::detail::run
