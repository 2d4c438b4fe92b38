#include "run/checks/polling.h"

#include <set>

#include "run/isa/footprint.h"
#include "run/text.h"

namespace warp::detail::run {
namespace {

using role = footprint::role;

struct statement {
  u64 address;
  std::string mnemonic;
  footprint touches;
};

/// Numbers scalar and vector registers apart.
template <class Visit>
void each_register(const footprint& touches, bool of_results, Visit visit) {
  for (const footprint::registers& range : touches.operands) {
    for (int index = 0; index < range.count && range.is_result == of_results; ++index) {
      visit(range.first + index + (range.is_vector ? slot::count : 0));
    }
  }
}

bool is_polling(std::span<const statement> loop) {
  std::set<int> varying;
  const auto reads_varying = [&](const statement& line) {
    bool found = false;
    each_register(line.touches, false, [&](int index) { found |= varying.contains(index); });
    return found;
  };
  // A register that the loop only fills with the same value again does not vary.
  for (std::size_t known = 1; known != varying.size();) {
    known = varying.size();
    for (const statement& line : loop) {
      if (!contains(line.mnemonic, "_mov_") || reads_varying(line)) {
        each_register(line.touches, true, [&](int index) { varying.insert(index); });
      }
    }
  }
  const auto has = [&](auto predicate) { return std::ranges::any_of(loop, predicate); };
  const bool stores = has([](const statement& line) { return line.touches.does == role::store; });
  const bool has_barrier =
      has([](const statement& line) { return contains(line.mnemonic, "barrier"); });
  return !has_barrier && has([&](const statement& line) {
    const role does = line.touches.does;
    const bool asks =
        does == role::exchange || does == role::compare_and_swap || (does == role::load && !stores);
    return asks && (line.mnemonic.starts_with("ds_") || line.mnemonic.starts_with("flat_")) &&
           !reads_varying(line);
  });
}

}  // namespace

bool polls_shared_memory(program& code, u64 begin, u64 end) {
  constexpr std::size_t longest_loop = 64;
  std::vector<statement> lines;
  for (u64 address = begin; address < end;) {
    const disassembler::line decoded = code.line_at(address);
    if (decoded.text.empty()) {
      break;
    }
    // Both halves of a dual issue count.
    for (const std::string_view half :
         {std::string_view(decoded.text).substr(0, decoded.text.find(" :: ")),
          std::string_view(decoded.text)
              .substr(std::min(decoded.text.find("v_dual", 1), decoded.text.size()))}) {
      if (!half.empty()) {
        const assembly line(half, code.device(), *pointer_to<u32>(address), address + decoded.size);
        lines.push_back({.address = address,
                         .mnemonic = line.mnemonic(),
                         .touches = footprint::of(line, operation_name(line.mnemonic()))});
      }
    }
    const i64 jump = 4 * i64{*pointer_to<i16>(address)};
    address += decoded.size;
    if (contains(lines.back().mnemonic, "branch") && jump < 0) {
      const auto first = std::ranges::lower_bound(lines, address + jump, {}, &statement::address);
      const std::span<const statement> loop(first, lines.end());
      if (loop.size() <= longest_loop && is_polling(loop)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace warp::detail::run
