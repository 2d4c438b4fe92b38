#include "shared_memory.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <list>
#include <vector>

#include "block.h"
#include "hooks.h"
#include "reports.h"
#include "sanitizer.h"

namespace warpsafe_sim {
namespace {

/// All ones is a NaN in every format.
constexpr unsigned char poison = 0xff;

/// A variable between two margins, which keep an overrun off the heap. ASan guards them if it is
/// there; otherwise the bytes next to the variable are checked when the block ends.
class shared_region {
 public:
  shared_region(const char* name, call_site site, std::size_t capacity, std::size_t alignment)
      : name_(name), site_(site), bytes_(capacity), storage_(2 * (margin + capacity) + alignment) {
    const auto earliest = reinterpret_cast<std::uintptr_t>(storage_.data() + margin);
    start_ = storage_.data() + margin + -earliest % alignment;
  }

  shared_region(const shared_region&) = delete;
  shared_region& operator=(const shared_region&) = delete;

  ~shared_region() {
    if (has_asan()) {
      __asan_unpoison_memory_region(storage_.data(), storage_.size());
    }
  }

  [[nodiscard]] void* start() const { return start_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  void open(std::size_t bytes) {
    if (has_asan()) {
      if (!guarded_ || bytes != bytes_) {
        __asan_poison_memory_region(storage_.data(), storage_.size());
        __asan_unpoison_memory_region(start_, bytes);
      }
      guarded_ = true;
      std::memset(start_, poison, bytes);
    } else {
      std::memset(start_ - checked, poison, bytes + 2 * checked);
    }
    bytes_ = bytes;
  }

  void close(call_site kernel) const {
    if (has_asan()) {
      return;
    }
    for (const unsigned char* side : {start_ - checked, start_ + bytes_}) {
      if (*side != poison || std::memcmp(side, side + 1, checked - 1) != 0) {
        const unsigned char* const written =
            std::find_if(side, side + checked, [](unsigned char byte) { return byte != poison; });
        report({fault::shared_overrun, site_.file != nullptr ? site_ : kernel, -1,
                "writes inside the variable", "a write to " + describe(written)});
      }
    }
  }

  [[nodiscard]] bool surrounds(const void* address) const {
    return address >= storage_.data() && address < storage_.data() + storage_.size();
  }

  [[nodiscard]] std::string describe(const void* address) const {
    return format("byte %td of %s, which has %zu bytes",
                  static_cast<const unsigned char*>(address) - start_, name_, bytes_);
  }

 private:
  static constexpr std::size_t margin = 8192;
  static constexpr std::size_t checked = 256;

  const char* name_;
  call_site site_;
  std::size_t bytes_;
  std::vector<unsigned char> storage_;
  unsigned char* start_;
  bool guarded_ = false;
};

struct shared_regions {
  static constexpr std::size_t dynamic_alignment = 1024;

  /// The first is the dynamic part, at an address that `extern __shared__` arrays can keep.
  std::list<shared_region> all;
  std::vector<shared_region*> at_file_scope;
  std::vector<shared_region*> open;
  std::size_t claimed_bytes = 0;

  shared_regions() {
    all.emplace_back("the dynamic shared memory", call_site{}, shared_memory_per_block,
                     dynamic_alignment);
  }

  void lend(shared_region& region, std::size_t bytes) {
    region.open(bytes);
    open.push_back(&region);
  }
};

shared_regions& regions() {
  thread_local shared_regions own;
  return own;
}

}  // namespace

void* allocate_shared(const char* name, std::size_t bytes, std::size_t alignment, bool in_function,
                      call_site site) {
  const untraced own_work;
  constexpr std::size_t vector_alignment = 16;  // Kernels read arrays of floats as float4.
  shared_regions& own = regions();
  shared_region& region =
      own.all.emplace_back(name, site, bytes, std::max(alignment, vector_alignment));
  if (!in_function) {
    own.at_file_scope.push_back(&region);
    own.lend(region, bytes);
  }
  return region.start();
}

void claim_shared(std::uintptr_t address) {
  const untraced own_work;
  shared_regions& own = regions();
  for (const shared_region* region : own.open) {
    if (reinterpret_cast<std::uintptr_t>(region->start()) == address) {
      return;
    }
  }
  for (shared_region& region : own.all) {
    if (reinterpret_cast<std::uintptr_t>(region.start()) == address) {
      own.lend(region, region.bytes());
      own.claimed_bytes += region.bytes();
    }
  }
  if (own.claimed_bytes > shared_memory_per_block) {
    block_runner::current()->refuse(
        hipErrorInvalidValue,
        format("its static and dynamic shared memory take %zu bytes or more, and the limit is %d",
               own.claimed_bytes, shared_memory_per_block));
  }
}

void* dynamic_shared_memory() { return regions().all.front().start(); }

void open_shared_memory(std::size_t dynamic_bytes) {
  shared_regions& own = regions();
  own.open.clear();
  own.claimed_bytes = dynamic_bytes;
  own.lend(own.all.front(), dynamic_bytes);
  for (shared_region* region : own.at_file_scope) {
    own.lend(*region, region->bytes());
  }
}

void close_shared_memory(call_site kernel) {
  for (const shared_region* region : regions().open) {
    region->close(kernel);
  }
}

std::string describe_shared_address(const void* address) {
  for (const shared_region& region : regions().all) {
    if (region.surrounds(address)) {
      return region.describe(address);
    }
  }
  return {};
}

}  // namespace warpsafe_sim
