#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "run/machine/kernel.h"
#include "run/machine/program.h"

namespace warp::detail::run {

class bad_code_object : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An AMD GPU ELF file, loaded into device memory and relocated.
class code_object {
 public:
  struct symbol {
    std::string name;
    u64 address = 0;
    u64 size = 0;
    std::optional<kernel> as_kernel{};
  };

  using externals = std::map<std::string, u64, std::less<>>;

  /// Throws bad_code_object.
  code_object(std::shared_ptr<const std::string> elf, decoder& decoding, const externals& defined);

  [[nodiscard]] const std::map<std::string, symbol, std::less<>>& symbols() const {
    return symbols_;
  }
  [[nodiscard]] u64 base() const { return address_of(image_.get()); }
  [[nodiscard]] program& code() { return *program_; }

  std::vector<source_frame> symbolize(const std::vector<u64>& offsets);

  /// True only the first time that it is asked of a place and a kind of fault.
  bool is_new_fault(const std::vector<u64>& stack, std::string_view kind);

 private:
  struct releaser {
    void operator()(void* image) const;
  };

  template <class T>
  T read(u64 offset) const;
  template <class Entry, class Section>
  std::vector<Entry> entries(const Section& section) const;
  void load_segments(decoder& decoding);
  void link(const externals& defined);
  [[nodiscard]] u8* image_at(u64 offset, u64 size) const;

  std::shared_ptr<const std::string> elf_;
  std::unique_ptr<void, releaser> image_;
  u64 image_size_ = 0;
  std::unique_ptr<program> program_;
  std::map<std::string, symbol, std::less<>> symbols_;
  std::mutex mutex_;
  std::optional<symbolizer> symbolizer_;
  std::set<std::pair<std::vector<u64>, std::string>> faults_;
};

}  // namespace warp::detail::run
