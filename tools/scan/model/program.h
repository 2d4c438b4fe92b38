// One compiler pass over one file, reduced to what bears on wave widths. Clang has already expanded
// the macros, instantiated the templates and evaluated the constants.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "scan/model/names.h"

namespace warp::detail::scan {

constexpr int narrow_wave = 32;
constexpr int wide_wave = 64;

constexpr bool is_width(std::int64_t number) {
  return number == narrow_wave || number == wide_wave;
}
constexpr int other_width(int lanes) { return narrow_wave + wide_wave - lanes; }

struct site {
  std::string_view file;  ///< Empty for the command line and the compiler's own macros.
  int line = 0;
  bool is_users = false;  ///< Not in a system header, nor in ROCm's.
};

/// What picked a constant's definition, from the weakest link to the target to the strongest.
enum class chosen_by : std::uint8_t { nothing, option, target, wavefront_macro };

/// A macro, constant or constexpr function, at the end of any chain of aliases.
struct named_constant {
  std::string name;
  site defined;
  std::int64_t number = 0;
  chosen_by choice = chosen_by::nothing;
  name_hint hint = name_hint::none;
};

struct integer_type {
  std::uint8_t bits = 0;  ///< 0 for any other type.
  bool is_signed = true;
};

enum class operation : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  remainder,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
  minimum,
  maximum,
  less,
  less_equal,
  equal,
  not_equal,
};

constexpr bool is_comparison(operation what) { return what >= operation::less; }
constexpr bool is_equality(operation what) {
  return what == operation::equal || what == operation::not_equal;
}

enum class wave_operation : std::uint8_t {
  shuffle,  ///< From the lane with a given number.
  shuffle_xor,
  shuffle_up,
  shuffle_down,
  ballot,
  lane_mask,   ///< A mask that does not come from a vote, such as __lanemask_lt().
  vote,        ///< Any or all.
  collective,  ///< A reduction, scan, sort or exchange.
  first_lane,
  tile,
  barrier,
  unknown_exchange,  ///< DPP, swizzles and permutes.
};

constexpr bool is_shuffle(wave_operation what) { return what <= wave_operation::shuffle_down; }

/// The comments give the meaning of a node's `parts` and `number`.
enum class form : std::uint8_t {
  unknown,       ///< Some function of the parts.
  constant,      ///< `number`.
  width,         ///< The device's real width.
  thread_index,  ///< `number` is the axis, or `flat_axis`.
  block_size,    ///< `number` is the axis.
  block_index,   ///< `number` is the axis.
  grid_size,
  block_limit,  ///< The most threads that the device allows in a block.
  lane_index,
  variable,    ///< `number` indexes program::variables.
  member,      ///< The object. `name` is the field.
  element,     ///< The pointer, and any index.
  offset,      ///< The pointer, and what is added to it.
  address,     ///< The object. `number` is its length if it is an array.
  convert,     ///< The operand. For a pointer, `number` is the size of what it points to.
  arithmetic,  ///< Left and right.
  find_bit,    ///< The operand. It gives the place of its first or last set bit.
  choose,      ///< The condition and both arms. Also if, switch, &&, || and !.
  assign,      ///< The object and the value.
  declare,     ///< Any initial value. `number` is the variable.
  aggregate,   ///< A `field` for each member.
  field,       ///< The value. `name` is the field.
  any_of,      ///< The elements of an array.
  function,    ///< Its template arguments as written.
  call,        ///< The function, then the arguments.
  launch,      ///< The kernel, grid and block, then the other arguments.
  wave,        ///< See wave_part.
  sequence,    ///< Its value is the last part's.
  loop,        ///< The condition, body and step.
  scope,       ///< What a `skip` leaves.
  skip,        ///< Break or continue.
  leave,       ///< Any value to return.
  stop,        ///< A throw, or a call that does not return.
};

constexpr std::array<std::string_view, 3> axis_names{"x", "y", "z"};
constexpr int flat_axis = axis_names.size();

/// The parts of a wave operation. Any that follow are addresses that get its result. A library's
/// collective has its storage in `lane_part`.
enum wave_part : std::uint8_t { input_part, lane_part, group_part, mask_part, wave_parts };

struct function;

struct node {
  form is = form::unknown;
  operation computes = operation::add;
  wave_operation exchanges = wave_operation::shuffle;
  integer_type type{};
  bool names_width = false;  ///< Its name says that it holds the device's width.
  bool is_writable = false;  ///< As an argument, it lets the callee write.
  bool is_size = false;      ///< As an argument, it may be a count of something.
  bool is_in_tile = false;   ///< A wave operation on a cooperative group.
  site at{};
  std::int64_t number = 0;
  std::string_view name{};
  const named_constant* origin = nullptr;
  const function* callee = nullptr;
  std::vector<const node*> parts{};
  std::vector<int> changes{};  ///< The variables that a loop's body writes.
};

struct variable {
  std::string_view name;
  site defined{};
  bool is_shared = false;
  bool is_lasting = false;  ///< Global or static, so others may have written it.
  int element_bytes = 0;    ///< Set for an array that the launch sizes.
  int divided_by = 0;       ///< The width that an array's length was divided by, if any.
};

struct function {
  std::string name;  ///< With its template arguments.
  site defined{};
  bool is_kernel = false;
  bool is_for_device = false;
  bool is_for_host = false;
  bool is_exported = false;  ///< Other files can call it.
  std::string pattern{};     ///< A kernel's name, without its integer template arguments.
  std::vector<std::int64_t> width_arguments{};  ///< Those of them that may be a width.
  const node* launch_bound = nullptr;
  std::vector<int> parameters{};  ///< `this` comes first.
  const node* body = nullptr;
  std::vector<const function*> mentions{};  ///< What its body calls, launches or points to.
};

/// A comment that silences a line. No kinds mean all.
struct silencer {
  std::string file;
  int line = 0;
  std::vector<std::string> kinds{};
};

struct program {
  std::string target;  ///< Empty for the host pass.
  int lanes = 0;
  int max_block_threads = 0;
  bool has_assertions = true;

  std::deque<function> functions;
  std::vector<variable> variables;
  std::deque<named_constant> constants;
  std::vector<silencer> silencers;

  /// The constants and functions that host code names, by a key that is the same in every pass.
  std::unordered_map<std::size_t, std::vector<const node*>> host_reads;

  /// Host code's local variables by such a key, and how often each is set under a test of the
  /// target.
  std::unordered_map<std::size_t, const node*> host_variables;
  std::unordered_map<std::size_t, int> chosen_assignments;

  std::deque<node> nodes;
  std::unordered_set<std::string> texts;

  std::string_view keep(std::string_view text) { return *texts.emplace(text).first; }
};

}  // namespace warp::detail::scan
