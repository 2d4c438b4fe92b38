#pragma once

#include <warp/dtype.h>
#include <warp/status.h>
#include <warp/views.h>

#include <cstdint>

namespace warp::detail {

/// Beyond any device's memory, and small enough that no byte offset overflows.
constexpr std::int64_t max_elements = std::int64_t{1} << 48;

constexpr int element_bytes(dtype type) { return type == dtype::fp32 ? 4 : 2; }

/// The bytes of a checked view: equally spaced runs of one length.
class footprint {
 public:
  footprint(matrix<const void> view, int element_bytes);

  /// Exact, so that two views may take different columns of the same rows.
  [[nodiscard]] bool overlaps(const footprint& other) const;

 private:
  [[nodiscard]] std::uintptr_t end() const { return start_ + (runs_ - 1) * pitch_ + length_; }

  std::uintptr_t start_;
  std::uint64_t runs_;
  std::uint64_t length_;
  std::uint64_t pitch_;
};

/// Checks of one function's arguments. Each failure names the function and the argument.
class argument_checks {
 public:
  explicit constexpr argument_checks(const char* function) : function_(function) {}

  status refuse(const char* argument, const char* problem) const;
  status type(dtype value) const;

  /// `source` says where the expected value comes from.
  status equal(const char* argument, std::int64_t value, std::int64_t expected,
               const char* source) const;
  status at_most(const char* argument, std::int64_t value, std::int64_t limit,
                 const char* source) const;
  status count(const char* argument, std::int64_t value) const;

  status apart(const char* output, const footprint& written, const char* input,
               const footprint& read) const;

  /// A pointer may be null only where it leads to no element.
  status pointer(const char* argument, const void* data, bool has_elements, int alignment) const;

  template <class T>
  status array(const char* argument, span<T> view, int alignment = sizeof(T)) const {
    WARPSAFE_TRY(member_count(argument, ".size", view.size));
    return pointer(argument, view.data, view.size > 0, alignment);
  }

  /// An array of exactly `size` elements.
  template <class T>
  status array(const char* argument, span<T> view, std::int64_t size, const char* source,
               int alignment = sizeof(T)) const {
    WARPSAFE_TRY(array(argument, view, alignment));
    if (view.size == size) {
      return {};
    }
    return mismatch(argument, ".size", view.size, "", size, source);
  }

  /// Rows that are only read may overlap; a stride of 0 repeats one row.
  template <class T>
  status input(const char* argument, matrix<T> view, int alignment) const {
    return readable(argument, {view.data, view.rows, view.columns, view.stride}, alignment);
  }

  template <class T>
  status output(const char* argument, matrix<T> view, int alignment) const {
    WARPSAFE_TRY(input(argument, view, alignment));
    if (view.rows <= 1 || view.stride >= view.columns) {
      return {};
    }
    return mismatch(argument, ".stride", view.stride, "at least ", view.columns,
                    "its columns, or the rows would overlap");
  }

 private:
  status readable(const char* argument, matrix<const void> view, int alignment) const;
  status member_count(const char* argument, const char* member, std::int64_t value) const;
  status mismatch(const char* argument, const char* member, std::int64_t value,
                  const char* relation, std::int64_t expected, const char* source) const;

  const char* function_;
};

}  // namespace warp::detail
