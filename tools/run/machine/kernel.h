#pragma once

#include <array>
#include <string>

#include "run/base.h"

namespace warp::detail::run {

class code_object;

/// A kernel descriptor, as "Kernel Descriptor" in LLVM's AMDGPU user guide lays it out.
struct kernel_descriptor {
  u32 shared_bytes;
  u32 scratch_bytes;
  u32 argument_bytes;
  u32 reserved0;
  i64 entry_offset;
  std::array<u32, 5> reserved1;
  u32 resources3;
  u32 resources1;
  u32 resources2;
  u16 properties;
  u16 preload;
  u32 reserved2;

  // Bits of `properties`. Each of the first seven asks for values in the next scalar registers.
  enum property : u8 {
    scratch_buffer = 0,
    packet_address = 1,
    queue_address = 2,
    argument_address = 3,
    dispatch_id = 4,
    flat_scratch = 5,
    scratch_size = 6,
    wave32 = 10,
    dynamic_stack = 11,
  };

  [[nodiscard]] bool has(property which) const { return has_bit(properties, which); }
  [[nodiscard]] int lanes() const { return has(wave32) ? 32 : 64; }
};
static_assert(sizeof(kernel_descriptor) == 64);

struct kernel {
  std::string name;  ///< Demangled.
  kernel_descriptor descriptor{};
  u64 entry = 0;
  u64 bytes = 0;             ///< Of its code.
  bool is_hips_own = false;  ///< A copy or fill that the runtime launches.
  bool is_assembly = false;  ///< It may rely on what the ISA defines and HIP does not.
  code_object* code = nullptr;
};

}  // namespace warp::detail::run
