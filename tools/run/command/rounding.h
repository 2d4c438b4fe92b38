#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "run/isa/footprint.h"

namespace warp::detail::run {

/// Tells a sum in another order from a different result. A sum's error follows the size of its
/// terms, so the allowance is relative to the value or to the buffer's typical value, whichever is
/// larger.
class rounding_judge {
 public:
  /// `is_of_kind` says which words of the two buffers hold this kind of number.
  rounding_judge(number_type type, std::string_view a, std::string_view b,
                 const std::function<bool(u64)>& is_of_kind, std::optional<double> tolerance);

  /// Of the word at this byte.
  [[nodiscard]] bool is_rounding(u64 index) const;

 private:
  struct reading {
    number_kind kind;
    double tolerance;
    double typical;
  };

  std::string_view a_;
  std::string_view b_;
  std::vector<reading> readings_;
};

std::string describe_value(number_kind kind, std::string_view bytes, u64 index);

}  // namespace warp::detail::run
