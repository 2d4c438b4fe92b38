#pragma once

#include <warp/runtime.h>
#include <warp/views.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <vector>

namespace warp {

/// Owns an array in the current device's memory, for programs without an allocator of their own.
/// Its copies run on the default stream and have finished when they return.
template <class T>
class buffer {
  static_assert(std::is_trivially_copyable_v<T>, "warpsafe: a buffer copies its elements as bytes");

 public:
  /// Replaces the contents with `count` uninitialised elements. A failure keeps the old contents.
  status allocate(std::int64_t count) {
    if (count < 0 || count > PTRDIFF_MAX / element_bytes) {
      return status::failure(status_code::invalid_argument,
                             "buffer: count is %lld; expected a size that memory can hold",
                             static_cast<long long>(count));
    }
    void* memory = nullptr;
    if (count > 0) {
      WARPSAFE_TRY(to_status(WARPSAFE_GPU(Malloc)(&memory, count * element_bytes),
                             "allocating device memory"));
    }
    data_.reset(static_cast<T*>(memory));
    size_ = count;
    return {};
  }

  /// Replaces the contents with a copy of `host`, at the same address if the size is the same.
  status upload(span<const T> host) {
    if (host.size != size()) {
      WARPSAFE_TRY(allocate(host.size));
    }
    return copy(data(), host.data, WARPSAFE_GPU(MemcpyHostToDevice));
  }

  status download(std::vector<T>& host) const {
    host.resize(size());
    return copy(host.data(), data(), WARPSAFE_GPU(MemcpyDeviceToHost));
  }

  [[nodiscard]] T* data() { return data_.get(); }
  [[nodiscard]] const T* data() const { return data_.get(); }
  [[nodiscard]] std::int64_t size() const { return data_ ? size_ : 0; }

 private:
  static constexpr std::int64_t element_bytes = sizeof(T);

  struct release {
    void operator()(T* memory) const { static_cast<void>(WARPSAFE_GPU(Free)(memory)); }
  };

  status copy(T* to, const T* from, WARPSAFE_GPU(MemcpyKind) kind) const {
    if (size() == 0) {
      return {};
    }
    WARPSAFE_TRY(to_status(WARPSAFE_GPU(Memcpy)(to, from, size() * element_bytes, kind),
                           "copying a buffer"));
    return synchronize(nullptr);  // CUDA may return while a copy from pageable memory is in flight.
  }

  std::unique_ptr<T, release> data_;
  std::int64_t size_ = 0;
};

}  // namespace warp
