#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "run/base.h"

namespace warp::detail::run {

enum class generation : u8 { gfx9, gfx10, gfx11, gfx12 };

/// What the runner must know of a family of chips, from LLVM's AMDGPU user guide and AMD's ISA
/// documents.
struct chip_family {
  std::string_view members;  ///< Separated by spaces. The first stands for the generic target.
  std::string_view generic;  ///< Empty if there is none.
  generation isa;
  int lanes;  ///< What the device reports. A kernel runs at the width in its own descriptor.
  u32 shared_bytes = 64 * 1024;
  u32 shared_granule = 512;
  bool has_ecc_and_xnack = false;
  bool packs_thread_ids = true;    ///< x, y and z arrive in v0, rather than in v0 to v2.
  bool scratch_is_buffer = false;  ///< Kernels reach their stack through a buffer descriptor.
  bool fp8_is_fnuz = false;        ///< AMD's first 8-bit floats, rather than the OCP formats.
};

/// One emulated device.
struct target {
  std::string chip;
  const chip_family* family = nullptr;
  bool sramecc = false;
  bool xnack = false;

  /// With its features, as in "gfx942:sramecc+:xnack-".
  [[nodiscard]] std::string id() const;
};

constexpr std::string_view isa_prefix = "amdgcn-amd-amdhsa--";
constexpr std::size_t max_devices = 16;
constexpr u32 max_block_threads = 1024;
constexpr std::array<u32, 3> max_grid_blocks{0x7fffffff, 0xffff, 0xffff};

/// Reads a list separated by commas, semicolons or spaces, in any case. Throws report::refusal.
std::vector<target> parse_targets(std::string_view list);

/// Every name that parse_targets takes, for messages.
std::string known_targets();

}  // namespace warp::detail::run
