// What the walk knows about one value.
#pragma once

#include <memory>

#include "scan/analysis/formula.h"

namespace warp::detail::scan {

struct exchange;
struct guard;

/// At most one cut for each width.
class cuts {
 public:
  [[nodiscard]] const cut* of(int period) const { return by_period_.at(period / wide_wave); }
  void add(const cut* group);
  void add(const cuts& others);

 private:
  std::array<const cut*, 2> by_period_{};
};

/// What a value was computed from. This survives where the value itself becomes unknown.
struct influences {
  bool by_width = false;
  bool by_data = false;                    ///< It was read from memory.
  bool by_chip = false;                    ///< The host asked which card it has.
  bool by_partial_results = false;         ///< Waves' results, read back from shared memory.
  const node* disputed = nullptr;          ///< A host read that device passes see differently.
  const node* multiplied = nullptr;        ///< Where host code multiplied by the width.
  const named_constant* origin = nullptr;  ///< A named 32 or 64.
  const exchange* exchanged = nullptr;     ///< The latest wave operation.
  const guard* data_only_if = nullptr;     ///< Other threads hold a neutral value.
  cuts lanes{};                            ///< Positions in groups.
  cuts groups{};                           ///< Numbers of groups.

  void add(const influences& others);
  [[nodiscard]] const cut* cut_by(int period) const;
};

/// A path of fields from a variable, innermost first.
struct field_path {
  std::string_view name;
  const field_path* outer = nullptr;
};

/// Where a pointer points.
struct target {
  int variable = -1;  ///< Negative for memory that the walk does not follow.
  const field_path* path = nullptr;
  bool is_element = false;  ///< One value stands for all of an array's elements.
  int dimension = 0;        ///< How many subscripts led here.
  std::int64_t length = 0;  ///< Of the array that it points into, if that is known.
  std::int64_t bytes = 0;   ///< The array's size, if the launch gave it.
  const formula* index = nullptr;
};

struct field;

struct value {
  const formula* known = nullptr;
  influences from{};
  bool counts_threads = false;     ///< Neighbouring threads hold neighbouring numbers.
  bool is_computed = false;        ///< It may be a width cut down to something, whatever its name.
  const exchange* mask = nullptr;  ///< Set if it has a bit for each lane of the wave.
  bool has_spare_bits = false;     ///< That mask was inverted, or given bits above 32.
  const exchange* lane_in = nullptr;  ///< Set if it is the number of a bit that such a mask has.
  double scale = 1;                   ///< On the host: what a problem's size was multiplied by.
  const function* callee = nullptr;
  target points{};
  std::shared_ptr<const std::vector<field>> fields{};

  [[nodiscard]] std::optional<std::int64_t> number() const { return number_of(known); }
  [[nodiscard]] value member(std::string_view name) const;
  [[nodiscard]] value with_member(std::string_view name, value held) const;

  /// An unknown value with the influences of this one and of its fields.
  [[nodiscard]] value blurred() const;
};

struct field {
  std::string_view name;
  value held;
};

}  // namespace warp::detail::scan
