// What an identifier says about its value. This only ever supports evidence from the code, or
// stands in for a definition that is in another file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warp::detail::scan {

enum class name_hint : std::uint8_t {
  something_else,  ///< TILE_WIDTH, MAX_WARP_SIZE, WARPS_PER_BLOCK
  none,
  width,     ///< MY_WIDTH, kLanes, WAVE
  wave_size  ///< warpSize, get_wavefront_size
};

name_hint hint_of(std::string_view identifier);

/// "narrow-mask" from "Narrow_Mask".
std::string kind_named(std::string_view typed);

}  // namespace warp::detail::scan
