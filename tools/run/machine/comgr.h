// AMD's code object manager, which holds LLVM's disassembler and symbolizer.
#pragma once

#include <amd_comgr/amd_comgr.h>

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "run/targets.h"

namespace warp::detail::run {

/// The name by which HIP loads it too, so both get the same copy.
inline std::string comgr_library_name() {
  return concat("libamd_comgr.so.", AMD_COMGR_INTERFACE_VERSION_MAJOR);
}

/// LLVM's, since the C++ library's does not know all that a newer Clang writes.
std::string demangled(const std::string& name);

class disassembler {
 public:
  struct line {
    std::string text;  ///< Empty if the bytes are no instruction of this chip.
    u64 size = 0;
  };

  explicit disassembler(const target& device);

  line decode(u64 address, u64 limit);

 private:
  std::mutex mutex_;
  amd_comgr_disassembly_info_t handle_{};
};

struct source_frame {
  std::string function;
  std::string file;  ///< Empty without line tables.
  int line = 0;
};

class symbolizer {
 public:
  explicit symbolizer(std::string_view elf);
  symbolizer(const symbolizer&) = delete;
  symbolizer& operator=(const symbolizer&) = delete;
  ~symbolizer();

  /// The frames at each offset, innermost first, inlined calls included.
  std::vector<source_frame> frames_at(const std::vector<u64>& offsets);

 private:
  amd_comgr_data_t data_{};
  amd_comgr_symbolizer_info_t handle_{};
};

}  // namespace warp::detail::run
