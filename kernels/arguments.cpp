#include "arguments.h"

namespace warp::detail {

footprint::footprint(matrix<const void> view, int element_bytes)
    : start_(reinterpret_cast<std::uintptr_t>(view.data)),
      runs_(view.columns == 0 ? 0 : view.rows),
      length_(view.columns * element_bytes),
      pitch_(view.stride * element_bytes) {
  if (runs_ == 1 || (runs_ > 1 && pitch_ <= length_)) {
    length_ = pitch_ = end() - start_;
    runs_ = 1;
  }
}

bool footprint::overlaps(const footprint& other) const {
  if (runs_ == 0 || other.runs_ == 0 || end() <= other.start_ || other.end() <= start_) {
    return false;
  }
  const footprint& few = runs_ <= other.runs_ ? *this : other;
  const footprint& many = runs_ <= other.runs_ ? other : *this;
  for (std::uint64_t run = 0; run < few.runs_; ++run) {
    const std::uintptr_t start = few.start_ + run * few.pitch_;
    const std::uintptr_t first_end = many.start_ + many.length_;
    // The first of the other's runs that ends after this one starts.
    const std::uint64_t next = start < first_end ? 0 : (start - first_end) / many.pitch_ + 1;
    if (next < many.runs_ && many.start_ + next * many.pitch_ < start + few.length_) {
      return true;
    }
  }
  return false;
}

status argument_checks::apart(const char* output, const footprint& written, const char* input,
                              const footprint& read) const {
  if (!written.overlaps(read)) {
    return {};
  }
  return status::failure(status_code::invalid_argument,
                         "%s: %s overlaps %s; expected a buffer of its own", function_, output,
                         input);
}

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
