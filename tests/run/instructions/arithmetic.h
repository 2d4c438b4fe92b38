// Cases for instructions that are a function of their operands:
//
//   vector("v_add_f32", "f32 f32 f32", [](real a, real b) { return a + b; });
//
// The types are the result's and then the sources'. "2x" before one makes it a pair.
#pragma once

#include <optional>

#include "host_numbers.h"

namespace warp::test {

/// What a reference function gets for a source. It converts to whichever kind the function asks
/// for.
struct argument {
  whole integer = 0;
  real value = 0;
};

struct answer {
  std::optional<whole> integer{};
  std::optional<real> value{};
  bool flag = false;

  answer(whole exact, bool carry = false) : integer(exact), flag(carry) {}
  answer(int exact) : integer(exact) {}
  answer(u64 exact) : integer(exact) {}
  answer(real exact) : value(exact) {}
  answer(long double exact) : value(exact) {}
  answer(bool condition) : integer(condition ? 1 : 0), flag(condition) {}
};

class reference {
 public:
  template <class Function>
  reference(const Function& function) : reference(function, &Function::operator()) {}

  std::function<answer(const argument*)> call;

 private:
  template <class Function, class Result, class... Sources>
  reference(const Function& function, Result (Function::* /*signature*/)(Sources...) const)
      : call([function](const argument* next) {
          const auto take = [&]<class T>(T) -> T {
            const argument& given = *next++;
            return std::is_same_v<T, real> ? static_cast<T>(given.value)
                                           : static_cast<T>(given.integer);
          };
          return answer(std::apply(function, std::tuple<Sources...>{take(Sources{})...}));
        }) {}
};

struct variant {
  std::string suffix{};      ///< Modifiers, after the operands.
  bool has_flag = false;     ///< A carry beside the result, or SCC.
  bool accumulates = false;  ///< The last source is the result register.
  bool implicit_vcc = false;
  bool keeps_high_on_gfx9 = false;
  generation last_generation = generation::gfx12;
  int last_places = 0;  ///< How far a float may be off.
};

/// `names` may hold several spellings, separated by spaces.
void vector(const std::string& names, const std::string& types, const reference& function,
            const variant& how = {});
void scalar(const std::string& names, const std::string& types, const reference& function,
            const variant& how = {});

/// Puts `type` in the place of each "%", and its number of bits in the place of each "#".
std::string with_type(std::string pattern, const std::string& type);

}  // namespace warp::test
