#include "arithmetic.h"

#include "run/text.h"

namespace warp::test {
namespace {

constexpr int mask_register = 20;

/// The result is in register 0, and the sources in 2, 4 and 6. A flag is in MASK, VCC or SCC.
struct slot_in_case {
  std::string element;
  int count = 1;
  int first = 0;

  [[nodiscard]] int bits() const { return bits_of(element) * count; }
  [[nodiscard]] bool is_flag() const { return element == "bit"; }

  [[nodiscard]] std::string text(bool is_scalar) const {
    const char file = is_scalar ? 's' : 'v';
    if (bits() == 64) {
      return concat(file, '[', first, ':', first + 1, ']');
    }
    return concat(file, first, bits() == 16 && !is_scalar ? ".l" : "");
  }
};

class function_case {
 public:
  function_case(const std::string& types, reference function, variant how, bool is_scalar)
      : function_(std::move(function)), how_(std::move(how)), is_scalar_(is_scalar) {
    for (std::string_view type : split(types, " ")) {
      const int count = strip_prefix(type, "2x") ? 2 : 1;
      slots_.push_back({.element = std::string(type),
                        .count = count,
                        .first = 2 * static_cast<int>(slots_.size())});
    }
    slots_.back().first = how_.accumulates ? 0 : slots_.back().first;
  }

  [[nodiscard]] std::string text(std::string_view name) const {
    std::vector<std::string> operands;
    if (!slots_[0].is_flag()) {
      operands.push_back(slots_[0].text(is_scalar_));
    }
    if (has_flag() && !is_scalar_) {
      operands.emplace_back("MASK");
    }
    for (std::size_t index = 1; index < slots_.size() - (how_.accumulates ? 1 : 0); ++index) {
      if (!slots_[index].is_flag()) {
        operands.push_back(slots_[index].text(is_scalar_));
      } else if (!is_scalar_ && !how_.implicit_vcc) {
        operands.emplace_back("VCC");
      }
    }
    std::string line(name);
    for (const std::string& entry : operands) {
      line += (&entry == operands.data() ? " " : ", ") + entry;
    }
    return line + ' ' + how_.suffix;
  }

  void prepare(state& s, noise& random) const {
    for (std::size_t index = 1; index < slots_.size(); ++index) {
      const slot_in_case& source = slots_[index];
      const number_type type(source.element, *s.device);
      for (int lane = 0; lane < (is_scalar_ ? 1 : s.lanes) && !source.is_flag(); ++lane) {
        // Equal operands are an edge too.
        const bool repeats = index > 1 && random() % 8 == 0 && source.element == slots_[1].element;
        for (int part = 0; part < source.count; ++part) {
          write(s, source, lane, part,
                repeats ? read(s, slots_[1], lane, part) : type.sample(random));
        }
      }
    }
  }

  void expect(state& s, const state& actual) const {
    const slot_in_case& result = slots_[0];
    std::vector<number_type> types;
    types.reserve(slots_.size());
    for (const slot_in_case& entry : slots_) {
      types.emplace_back(entry.element, *s.device);
    }
    u64 flags = 0;
    const auto compute = [&](int lane) {
      std::array<u64, 2> parts{};
      for (int part = 0; part < result.count; ++part) {
        const answer given = function_.call(arguments(s, types, lane, part).data());
        flags |= u64{given.flag ? 1U : 0U} << lane;
        parts.at(part) = given.value ? types[0].encode(*given.value)
                                     : types[0].encode(given.integer.value_or(0));
      }
      if (result.bits() == 16 &&
          (is_scalar_ || (s.is(generation::gfx9) && !how_.keeps_high_on_gfx9))) {
        (is_scalar_ ? s.s[0] : s.v[0][lane]) = 0;
      }
      for (int part = 0; part < result.count && !result.is_flag(); ++part) {
        const u64 found = read(actual, result, lane, part);
        write(s, result, lane, part,
              types[0].is_within(parts.at(part), found, how_.last_places) ? found : parts.at(part));
      }
    };
    if (is_scalar_) {
      compute(0);
      s.scc = has_flag() ? flags != 0 : s.scc;
    } else {
      s.each_active(compute);
      s.set_mask(mask_register, has_flag() ? flags : s.s64(mask_register));
    }
  }

 private:
  [[nodiscard]] bool has_flag() const { return how_.has_flag || slots_[0].is_flag(); }

  /// With a pair as the result, each half has its own call: on that half of each source if those
  /// are pairs, and otherwise on one of the two first sources. With a single result, pairs are
  /// flattened.
  [[nodiscard]] std::array<argument, 6> arguments(const state& s,
                                                  const std::vector<number_type>& types, int lane,
                                                  int part) const {
    std::array<argument, 6> given{};
    std::size_t next = 0;
    const bool is_packing = slots_[0].count == 2 && slots_[1].count == 1;
    for (std::size_t index = 1; index < slots_.size(); ++index) {
      for (int half = 0; half < slots_[index].count; ++half) {
        const bool is_wanted =
            is_packing ? static_cast<int>(index) != 2 - part : slots_[0].count == 1 || half == part;
        const u64 raw = read(s, slots_[index], lane, half);
        if (is_wanted) {
          given.at(next++) = {.integer = types[index].to_whole(raw),
                              .value = types[index].to_real(raw)};
        }
      }
    }
    return given;
  }

  [[nodiscard]] u64 read(const state& s, const slot_in_case& from, int lane, int part) const {
    if (from.is_flag()) {
      return static_cast<u64>(is_scalar_ ? s.scc : has_bit(s.vcc, lane));
    }
    const int width = bits_of(from.element);
    return (is_scalar_ ? s.s64(from.first) : s.v64(from.first, lane)) >> part * width &
           ~u64{0} >> (64 - width);
  }

  void write(state& s, const slot_in_case& to, int lane, int part, u64 value) const {
    const int width = bits_of(to.element);
    const u64 field = ~u64{0} >> (64 - width) << part * width;
    const u64 merged =
        ((is_scalar_ ? s.s64(to.first) : s.v64(to.first, lane)) & ~field) | value << part * width;
    if (is_scalar_) {
      s.set_s64(to.first, merged);
    } else {
      s.set_v64(to.first, lane, merged);
    }
  }

  reference function_;
  variant how_;
  bool is_scalar_;
  std::vector<slot_in_case> slots_;
};

void add_function(const std::string& names, const function_case& made, int trials,
                  generation last) {
  std::string text;
  for (const std::string_view name : split(names, " ")) {
    text += (text.empty() ? "" : " | ") + made.text(name);
  }
  all_cases().push_back(
      {.text = text,
       .expect = [made](state& s, const state& actual) { made.expect(s, actual); },
       .prepare = [made](state& s, noise& random) { made.prepare(s, random); },
       .trials = trials,
       .last_generation = last});
}

}  // namespace

void vector(const std::string& names, const std::string& types, const reference& function,
            const variant& how) {
  add_function(names, function_case(types, function, how, false), 12, how.last_generation);
}

void scalar(const std::string& names, const std::string& types, const reference& function,
            const variant& how) {
  add_function(names, function_case(types, function, how, true), 100, how.last_generation);
}

std::string with_type(std::string pattern, const std::string& type) {
  while (replace_first(pattern, "%", type) ||
         replace_first(pattern, "#", std::to_string(bits_of(type)))) {
  }
  return pattern;
}

}  // namespace warp::test
