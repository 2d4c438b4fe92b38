// Most vector instructions compute each lane's result from that lane's sources. Such an operation
// is defined by a function of plain values; its C++ signature says what the operands are:
//
//   lanewise(set, "v_add_f32", [](float a, float b) { return a + b; });
//
// A `bool` is a bit of a lane mask. Encodings, modifiers and modes are applied around the function.
#pragma once

#include <array>
#include <utility>

#include "run/isa/instruction_set.h"
#include "run/isa/value_type.h"
#include "run/machine/lanes.h"

namespace warp::detail::run {

constexpr int max_sources = 4;
constexpr int max_source_words = 7;
using source_rows = std::array<const u32*, max_source_words>;

struct lanewise_rules {
  bool accumulates = false;      ///< The result register is also the last source.
  bool keeps_high_half = false;  ///< On gfx9 too, where most 16-bit results clear it.
  bool mixes_precision = false;  ///< op_sel_hi says which of its f32 sources are given as f16.
  bool writes_high_half = false;
  bool ignores_modes = false;  ///< It looks at the bits of a float, subnormal or not.
};

struct lanewise_meaning {
  void (*loop)(const source_rows& sources, row* values, row* flags, int lanes) = nullptr;
  value_type result;
  bool has_flag = false;
  int source_count = 0;
  std::array<value_type, max_sources> sources{};
  lanewise_rules rules;
};

instruction_ptr build_lanewise(assembly& line, const lanewise_meaning& meaning);

void add_lanewise(instruction_set& set, const std::string& name, const lanewise_meaning& meaning);

/// For integer operations, where `clamp` asks for the second meaning.
void add_lanewise(instruction_set& set, const std::string& name, const lanewise_meaning& wrapping,
                  const lanewise_meaning& saturating);

template <class Function, class Signature = decltype(&Function::operator())>
struct lanewise_function;

template <class Function, class Owner, class Result, class... Sources>
struct lanewise_function<Function, Result (Owner::*)(Sources...) const> {
  static constexpr std::array<value_type, max_sources> types{type_of<Sources>()...};

  static constexpr int first_word(std::size_t source) {
    int word = 0;
    for (std::size_t before = 0; before < source; ++before) {
      word += types[before].words();
    }
    return word;
  }

  template <class T, int Word>
  static T load(const source_rows& rows, long lane) {
    if constexpr (width_of<T> > 32) {
      return from_bits<T>(rows[Word][lane] | u64{rows[Word + 1][lane]} << 32);
    } else {
      return from_bits<T>(rows[Word][lane]);
    }
  }

  template <class T>
  static void store(row* values, row* flags, long lane, T result) {
    if constexpr (std::is_same_v<T, bool>) {
      (*flags)[lane] = to_bits(result);
    } else if constexpr (result_parts<T>::has_flag) {
      store(values, flags, lane, result.value);
      store(values, flags, lane, result.flag);
    } else {
      const word_for<T> bits = to_bits(result);
      values[0][lane] = static_cast<u32>(bits);
      if constexpr (width_of<T> > 32) {
        values[1][lane] = static_cast<u32>(bits >> 32);
      }
    }
  }

  template <std::size_t... Index>
  [[gnu::flatten]] static void loop(const source_rows& sources, row* values, row* flags,
                                    int lanes) {
    const source_rows rows = sources;  // Stores cannot alias a copy.
    each_lane(lanes, [&](long lane) {
      store(values, flags, lane, Function{}(load<Sources, first_word(Index)>(rows, lane)...));
    });
  }

  template <std::size_t... Index>
  static lanewise_meaning meaning(lanewise_rules rules, std::index_sequence<Index...> /*sources*/) {
    return {.loop = loop<Index...>,
            .result = result_parts<Result>::value,
            .has_flag = result_parts<Result>::has_flag,
            .source_count = sizeof...(Sources),
            .sources = types,
            .rules = rules};
  }

  static lanewise_meaning meaning(lanewise_rules rules) {
    return meaning(rules, std::index_sequence_for<Sources...>{});
  }

  /// The same function on both halves of packed operands.
  struct on_pairs {
    pair<Result> operator()(pair<Sources>... sources) const {
      return {Function{}(sources.low...), Function{}(sources.high...)};
    }
  };
};

template <class Function>
lanewise_meaning meaning_of(Function /*stateless*/, lanewise_rules rules = {}) {
  return lanewise_function<Function>::meaning(rules);
}

template <class Function>
constexpr auto on_pairs(Function /*stateless*/) {
  return typename lanewise_function<Function>::on_pairs{};
}

template <class Function>
void lanewise(instruction_set& set, const std::string& name, Function function,
              lanewise_rules rules = {}) {
  add_lanewise(set, name, meaning_of(function, rules));
}

}  // namespace warp::detail::run
