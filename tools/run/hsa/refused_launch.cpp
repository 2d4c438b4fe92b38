#include "run/hsa/refused_launch.h"

#include <algorithm>

namespace warp::detail::run {

std::optional<finding> explain_refusal(const requested_launch& request, const target& device) {
  const auto refused = [&](const std::string& expected, const std::string& found,
                           const std::string& remedy) {
    return finding{.kind = "launch",
                   .summary = "a launch that the device cannot run",
                   .target = device.chip,
                   .expected = expected,
                   .found = found,
                   .remedy = remedy};
  };
  const auto shape = [](const extent& size) {
    return concat(size[0], " x ", size[1], " x ", size[2]);
  };
  const int lanes = device.family->lanes;
  const u64 threads = u64{request.threads[0]} * request.threads[1] * request.threads[2];
  const std::string block = concat(shape(request.threads), " threads, which are ",
                                   round_up(threads, lanes) / lanes, " waves of ", lanes, " lanes");

  if (threads == 0 || std::ranges::count(request.blocks, 0) != 0) {
    return refused("at least one block and one thread",
                   concat(shape(request.blocks), " blocks of ", shape(request.threads), " threads"),
                   "skip the launch when there is no work, and round the number of blocks up");
  }
  if (threads > max_block_threads) {
    return refused(concat("at most ", max_block_threads, " threads in a block"), block,
                   "choose the block's size in threads, and divide it by the device's wave size to "
                   "count its waves");
  }
  if (threads > request.bound) {
    return refused(
        concat("at most ", request.bound, " threads in a block, by the kernel's launch bound"),
        block, "derive the block and __launch_bounds__ from the same wave size");
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (u64{request.blocks[axis]} * request.threads[axis] >> 32 != 0 ||
        request.blocks[axis] > max_grid_blocks[axis]) {
      return refused(concat("fewer than 2^32 threads, and at most ", max_grid_blocks[axis],
                            " blocks, along ", "xyz"[axis]),
                     concat(shape(request.blocks), " blocks of ", block),
                     "launch fewer blocks, and let each loop over the grid's stride");
    }
  }
  if (request.shared_bytes > device.family->shared_bytes) {
    return refused(concat("at most ", device.family->shared_bytes, " bytes of shared memory"),
                   concat(request.shared_bytes, " bytes"), "choose a smaller tile on this device");
  }
  return std::nullopt;
}

}  // namespace warp::detail::run
