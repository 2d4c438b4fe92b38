// What the kernel and the host-side quantiser share of bitsandbytes' layout.
#pragma once

#include <warp/weights_4bit.h>

#include <array>

#include "arguments.h"

namespace warp::detail {

constexpr int min_blocksize = 32;
constexpr int max_blocksize = 4096;

using code_table = std::array<float, weights_4bit::code_size>;

/// For quant_type::fp4 or nf4.
const code_table& built_in_code(quant_type type);

inline bool is_nested(const weights_4bit& weights) { return weights.absmax_offset != nullptr; }

status check_blocksize(const argument_checks& check, int blocksize);

/// Checks the shape, blocksize, type and code.
status check_format(const argument_checks& check, const weights_4bit& weights);

/// Checks those and the size of every array.
status check_weights(const argument_checks& check, const weights_4bit& weights);

}  // namespace warp::detail
