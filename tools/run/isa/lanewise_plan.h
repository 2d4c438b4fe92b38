#pragma once

#include <memory>

#include "run/isa/dpp.h"
#include "run/isa/lanewise.h"
#include "run/isa/source_word.h"

namespace warp::detail::run {

/// Where a lanewise instruction's result goes, and what modifiers do to it.
struct result_plan {
  static constexpr int nowhere = -1;

  int vector = nowhere;
  int scalar = nowhere;  ///< Of an instruction that computes one value for the whole wave.
  int mask = nowhere;    ///< For the flags. slot::scc takes the flag of a scalar comparison.
  bool writes_exec = false;

  u8 shift = 0;  ///< The result goes into `width` bits from `shift` up.
  u8 width = 32;
  bool keeps_other_bits = false;
  bool extends_sign = false;

  bool clamps = false;
  float scale = 1;
};

/// A lanewise operation, bound to the operands and modifiers of one instruction.
struct lanewise_plan {
  decltype(lanewise_meaning::loop) loop = nullptr;
  u32 mode_departures = 0;       ///< Those that change what it does.
  bool writes_in_place = false;  ///< With all lanes active, the loop may write the register itself.
  int word_count = 0;
  std::array<source_word, max_source_words> words{};
  result_plan result;
  std::unique_ptr<dpp_pattern> dpp;
  lanewise_meaning meaning;
};

lanewise_plan plan_lanewise(assembly& line, const lanewise_meaning& meaning);

}  // namespace warp::detail::run
