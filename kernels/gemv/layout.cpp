#include "gemv/layout.h"

#include <cstdio>

#include "gemv/problem.h"

namespace warp::detail {

const code_table& built_in_code(quant_type type) {
  // The values are bitsandbytes'. Its FP4 is not the E2M1 of MXFP4 and NVFP4.
  static constexpr code_table nf4 = {-1.0F,
                                     -0.6961928009986877F,
                                     -0.5250730514526367F,
                                     -0.39491748809814453F,
                                     -0.28444138169288635F,
                                     -0.18477343022823334F,
                                     -0.09105003625154495F,
                                     0.0F,
                                     0.07958029955625534F,
                                     0.16093020141124725F,
                                     0.24611230194568634F,
                                     0.33791524171829224F,
                                     0.44070982933044434F,
                                     0.5626170039176941F,
                                     0.7229568362236023F,
                                     1.0F};
  static constexpr code_table fp4 = {
      0.0F, 1.0F / 192,  2.0F / 3,  1.0F,  1.0F / 3,  1.0F / 2,  1.0F / 6,  1.0F / 4,
      0.0F, -1.0F / 192, -2.0F / 3, -1.0F, -1.0F / 3, -1.0F / 2, -1.0F / 6, -1.0F / 4};
  return type == quant_type::nf4 ? nf4 : fp4;
}

status check_blocksize(const argument_checks& check, int blocksize) {
  if (blocksize < min_blocksize || blocksize > max_blocksize ||
      (blocksize & (blocksize - 1)) != 0) {
    char problem[80];
    std::snprintf(problem, sizeof problem, "is %d; expected a power of two from %d to %d",
                  blocksize, min_blocksize, max_blocksize);
    return check.refuse("blocksize", problem);
  }
  return {};
}

status check_format(const argument_checks& check, const weights_4bit& weights) {
  WARPSAFE_TRY(check.count("weights.outputs", weights.outputs));
  WARPSAFE_TRY(check.count("weights.inputs", weights.inputs));
  WARPSAFE_TRY(check.at_most("weights.inputs", weights.inputs, max_inputs, "the size limit"));
  if (weights.inputs > 0) {
    WARPSAFE_TRY(check.at_most("weights.outputs", weights.outputs, max_elements / weights.inputs,
                               "the size limit over weights.inputs"));
  }
  WARPSAFE_TRY(check_blocksize(check, weights.blocksize));

  if (weights.type == quant_type::custom) {
    return check.array("code", weights.code, weights_4bit::code_size, "one a nibble value");
  }
  if (weights.type != quant_type::fp4 && weights.type != quant_type::nf4) {
    return check.refuse("weights.type", "is not set; expected quant_type::nf4, fp4 or custom");
  }
  return check.array("code", weights.code, 0, "only quant_type::custom takes a code");
}

status check_weights(const argument_checks& check, const weights_4bit& weights) {
  WARPSAFE_TRY(check_format(check, weights));
  const std::int64_t count = weights.outputs * weights.inputs;
  const auto blocks = divide_up<std::int64_t>(count, weights.blocksize);
  WARPSAFE_TRY(check.array("weights.packed", weights.packed, divide_up<std::int64_t>(count, 2),
                           "two weights a byte"));

  if (!is_nested(weights) && weights.absmax_8bit.size == 0 && weights.absmax_code.size == 0) {
    return check.array("weights.absmax", weights.absmax, blocks, "one a block");
  }
  WARPSAFE_TRY(check.pointer("weights.absmax_offset", weights.absmax_offset, true, sizeof(float)));
  WARPSAFE_TRY(check.array("weights.absmax_8bit", weights.absmax_8bit, blocks, "one a block"));
  WARPSAFE_TRY(check.array("weights.absmax_code", weights.absmax_code,
                           weights_4bit::absmax_code_size, "one a byte value"));
  return check.array("weights.absmax", weights.absmax,
                     divide_up<std::int64_t>(blocks, weights_4bit::blocks_per_nested_scale),
                     "with nested scales, one for every 256 blocks");
}

}  // namespace warp::detail
