// Finds the device code in a file, and which of its calls lead to a collective.
#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "source.h"

namespace warp::sim::rewrite {

struct function {
  std::string_view name;  ///< Empty for a lambda.
  int head;               ///< A token before the parameters.
  int body;               ///< Its `{`, or 0 if this only declares the function.
  bool is_kernel;
};

/// The `{` of the lambda that starts at `at`, or 0 if none does.
int lambda_body(const source& code, int at);

/// Every __device__ and __global__ function, in the file's order.
std::vector<function> find_device_functions(const source& code);

/// Works from names alone, so it can only say "surely" or "perhaps".
class call_graph {
 public:
  call_graph(const source& code, const std::vector<function>& functions);

  /// Whether the `(` at `at` calls a collective, or a function that is seen to call one.
  [[nodiscard]] bool surely_converges(int at) const;
  [[nodiscard]] bool surely_converges(range tokens) const;

  /// False only if every call in `tokens` is known to be harmless. `scope` is their function.
  [[nodiscard]] bool may_converge(range tokens, range scope) const;
  [[nodiscard]] int count_doubtful_calls(range tokens, range scope) const;

 private:
  [[nodiscard]] bool is_harmless_call(int at, range scope) const;

  const source& code_;
  std::set<std::string_view> defined_;
  std::set<std::string_view> sure_;
  std::set<std::string_view> possible_;
};

}  // namespace warp::sim::rewrite
