#include "arguments.h"

namespace warp::detail {

status argument_checks::refuse(const char* argument, const char* problem) const {
  return status::failure(status_code::invalid_argument, "%s: %s %s", function_, argument, problem);
}

status argument_checks::mismatch(const char* argument, const char* member, std::int64_t value,
                                 const char* relation, std::int64_t expected,
                                 const char* source) const {
  return status::failure(status_code::invalid_argument, "%s: %s%s is %lld; expected %s%lld (%s)",
                         function_, argument, member, static_cast<long long>(value), relation,
                         static_cast<long long>(expected), source);
}

status argument_checks::type(dtype value) const {
  if (value == dtype::fp32 || value == dtype::fp16 || value == dtype::bf16) {
    return {};
  }
  return refuse("type", "is not a warp::dtype; expected fp32, fp16 or bf16");
}

status argument_checks::equal(const char* argument, std::int64_t value, std::int64_t expected,
                              const char* source) const {
  return value == expected ? status() : mismatch(argument, "", value, "", expected, source);
}

status argument_checks::at_most(const char* argument, std::int64_t value, std::int64_t limit,
                                const char* source) const {
  return value <= limit ? status() : mismatch(argument, "", value, "at most ", limit, source);
}

status argument_checks::count(const char* argument, std::int64_t value) const {
  return member_count(argument, "", value);
}

status argument_checks::member_count(const char* argument, const char* member,
                                     std::int64_t value) const {
  if (value < 0) {
    return mismatch(argument, member, value, "at least ", 0, "no size is negative");
  }
  if (value > max_elements) {
    return mismatch(argument, member, value, "at most ", max_elements, "the size limit");
  }
  return {};
}

status argument_checks::pointer(const char* argument, const void* data, bool has_elements,
                                int alignment) const {
  if (data == nullptr && has_elements) {
    return refuse(argument, "is null; expected a pointer to its elements");
  }
  if (reinterpret_cast<std::uintptr_t>(data) % alignment != 0) {
    return status::failure(status_code::invalid_argument,
                           "%s: %s is at %p; expected a multiple of %d (the size of its elements)",
                           function_, argument, data, alignment);
  }
  return {};
}

status argument_checks::readable(const char* argument, matrix<const void> view,
                                 int alignment) const {
  WARPSAFE_TRY(member_count(argument, ".rows", view.rows));
  WARPSAFE_TRY(member_count(argument, ".columns", view.columns));
  WARPSAFE_TRY(member_count(argument, ".stride", view.stride));
  if (view.rows > 0 && view.stride > max_elements / view.rows) {
    return mismatch(argument, ".stride", view.stride, "at most ", max_elements / view.rows,
                    "the size limit over its rows");
  }
  return pointer(argument, view.data, view.rows > 0 && view.columns > 0, alignment);
}

}  // namespace warp::detail
