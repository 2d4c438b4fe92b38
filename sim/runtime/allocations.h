#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>

namespace warpsafe_sim {

/// What the runtime has handed out and not yet taken back. With it a stale handle or an overlong
/// copy is an error, as in HIP, and what a program leaves to the driver is no leak to ASan.
class allocations {
 public:
  /// One set for each `Kind`. Never destroyed: static destructors may still call the runtime.
  template <class Kind>
  static allocations& of() {
    static auto* const all = new allocations;
    return *all;
  }

  template <class T>
  T* add(T* start, std::size_t bytes = 1) {
    const std::scoped_lock lock(mutex_);
    sizes_[start] = bytes;
    return start;
  }

  bool remove(const void* start) {
    const std::scoped_lock lock(mutex_);
    return sizes_.erase(start) != 0;
  }

  bool has(const void* start) {
    const std::scoped_lock lock(mutex_);
    return sizes_.count(start) != 0;
  }

  /// Whether the range starts inside an allocation and ends outside it.
  bool is_overrun(const void* start, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    auto found = sizes_.upper_bound(start);
    if (found == sizes_.begin()) {
      return false;
    }
    const auto [base, size] = *--found;
    const std::size_t offset =
        reinterpret_cast<std::uintptr_t>(start) - reinterpret_cast<std::uintptr_t>(base);
    return offset < size && bytes > size - offset;
  }

 private:
  std::mutex mutex_;
  std::map<const void*, std::size_t> sizes_;
};

}  // namespace warpsafe_sim
