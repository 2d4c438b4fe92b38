#include "run/isa/dpp.h"

#include <string_view>

#include "run/machine/lanes.h"

namespace warp::detail::run {
namespace {

constexpr int no_lane = -1;
constexpr int row_lanes = 16;
constexpr int bank_lanes = 4;

constexpr int in_row(int lane) { return lane % row_lanes; }
constexpr int row_start(int lane) { return lane - in_row(lane); }

struct control_rule {
  std::string_view name;
  int (*source)(int lane, int amount);
};

constexpr auto controls = std::to_array<control_rule>({
    {"row_shl",
     [](int lane, int by) { return in_row(lane) + by < row_lanes ? lane + by : no_lane; }},
    {"row_shr", [](int lane, int by) { return in_row(lane) >= by ? lane - by : no_lane; }},
    {"row_ror", [](int lane, int by) { return row_start(lane) + in_row(lane + row_lanes - by); }},
    {"row_mirror", [](int lane, int) { return lane ^ 15; }},
    {"row_half_mirror", [](int lane, int) { return lane ^ 7; }},
    {"row_xmask", [](int lane, int mask) { return lane ^ mask; }},
    {"row_share", [](int lane, int from) { return row_start(lane) + from; }},
    {"row_newbcast", [](int lane, int from) { return row_start(lane) + from; }},
    // The last lane of the group of 16 or 32 before this one. The first group reads itself, as
    // rocWMMA's tests expect of a card.
    {"row_bcast", [](int lane, int last) { return lane <= last ? lane : (lane & ~last) - 1; }},
    {"wave_shl", [](int lane, int) { return lane + 1 < max_lanes ? lane + 1 : no_lane; }},
    {"wave_shr", [](int lane, int) { return lane - 1; }},
    {"wave_rol", [](int lane, int) { return (lane + 1) % max_lanes; }},
    {"wave_ror", [](int lane, int) { return (lane + max_lanes - 1) % max_lanes; }},
});

template <class Source>
dpp_pattern pattern_from(Source source) {
  dpp_pattern pattern;
  for (int lane = 0; lane < max_lanes; ++lane) {
    const int from = source(lane);
    pattern.source_lane[lane] = from == no_lane ? lane : from;
    pattern.has_source |= lane_mask{from == no_lane ? 0U : 1U} << lane;
  }
  return pattern;
}

std::optional<dpp_pattern> take_control(assembly& line) {
  for (const std::string_view name : {"quad_perm", "dpp8"}) {
    if (const std::vector<int> picks = line.take_list(name); !picks.empty()) {
      const int group = static_cast<int>(picks.size());
      dpp_pattern pattern =
          pattern_from([&](int lane) { return lane - lane % group + picks[lane % group]; });
      pattern.missing_reads_zero = name == "dpp8";
      return pattern;
    }
  }
  for (const control_rule& rule : controls) {
    const bool has_amount = !rule.name.ends_with("mirror");
    const std::optional<i64> amount = has_amount ? line.take_number(rule.name) : std::nullopt;
    if (amount || (!has_amount && line.take(rule.name))) {
      return pattern_from(
          [&](int lane) { return rule.source(lane, static_cast<int>(amount.value_or(0))); });
    }
  }
  return std::nullopt;
}

}  // namespace

lane_mask dpp_pattern::supplied(const wave& w) const {
  const lane_mask active = w.exec();
  if (reads_inactive || active == w.all_lanes) {
    return has_source;
  }
  return has_source &
         lanes_where(w.lanes, [&](long lane) { return has_bit(active, source_lane[lane]); });
}

void dpp_pattern::gather(const u32* from, lane_mask supplied, int lanes, row& to) const {
  each_lane_with(supplied, lanes,
                 [&](long lane, u32 fill) { to[lane] = from[source_lane[lane]] & fill; });
}

std::optional<dpp_pattern> take_dpp(assembly& line) {
  std::optional<dpp_pattern> pattern = take_control(line);
  if (pattern) {
    const i64 rows = line.take_number("row_mask").value_or(0xf);
    const i64 banks = line.take_number("bank_mask").value_or(0xf);
    pattern->enabled = lanes_where(max_lanes, [&](long lane) {
      const auto index = static_cast<int>(lane);
      return has_bit(rows, index / row_lanes) && has_bit(banks, in_row(index) / bank_lanes);
    });
    // Old versions of LLVM print a set bit as "bound_ctrl:0".
    pattern->missing_reads_zero |= line.take("bound_ctrl");
    pattern->reads_inactive = line.take("fi");
  }
  return pattern;
}

}  // namespace warp::detail::run
