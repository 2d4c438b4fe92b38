// Chooses a tile for the size of the batch, and a body for the calling convention.
#include <warp/launch.h>

#include <algorithm>
#include <cstdint>

#include "bitmask/element_tile.h"
#include "bitmask/packet_tile.h"
#include "bitmask/rows.h"

namespace warp::detail {
namespace {

// Where the next larger share became the faster on an H100, for each compute unit.
constexpr std::int64_t bytes_to_fill_the_bus = 13 * 1024;
constexpr std::int64_t logits_for_two_words = 48 * 1024;

bitmask_share share_for(const bitmask_problem& problem, const device& current) {
  const std::int64_t logits = problem.jobs * problem.columns / current.compute_units;
  if (logits * problem.element_bytes < bytes_to_fill_the_bus) {
    return bitmask_share::elements;
  }
  return logits < logits_for_two_words ? bitmask_share::one_word : bitmask_share::two_words;
}

template <class Tile, bitmask_rows Rows>
status launch_body(const bitmask_problem& problem, std::int64_t grid_rows, stream_t stream) {
  const auto per_row =
      divide_up<std::int64_t>(problem.columns + Tile::longest_head, Tile::lane_columns);
  return launch(bitmask_body<Tile, Rows>{problem}, threads(per_row, grid_rows), stream);
}

template <class Tile>
status launch_tile(const bitmask_problem& problem, stream_t stream) {
  const bool is_direct = problem.job_rows == nullptr && problem.token_mask == nullptr &&
                         problem.logits_pointers == nullptr;
  return is_direct ? launch_body<Tile, bitmask_rows::direct>(problem, problem.jobs, stream)
                   : launch_body<Tile, bitmask_rows::looked_up>(problem, problem.jobs, stream);
}

template <class Element>
status launch_elements(const bitmask_problem& problem, bitmask_share share, stream_t stream) {
  const device* current = nullptr;
  WARPSAFE_TRY(cached_current_device(current));
  constexpr std::int64_t fits_an_int = std::int64_t{1} << 30;
  if (problem.d2t != nullptr || problem.jobs > current->max_grid_y || problem.vocab_size == 0 ||
      std::max(problem.vocab_size, problem.columns) > fits_an_int) {
    using tile = packet_tile<Element, general_bits, sizeof(packet) / sizeof(Element), 1>;
    return launch_body<tile, bitmask_rows::looped>(
        problem, std::min(problem.jobs, current->max_grid_y), stream);
  }
  switch (share == bitmask_share::by_batch_size ? share_for(problem, *current) : share) {
    case bitmask_share::elements:
      return launch_tile<element_tile<Element>>(problem, stream);
    case bitmask_share::one_word:
      return launch_tile<packet_tile<Element, plain_bits, tokens_per_word, 1>>(problem, stream);
    default:
      return launch_tile<packet_tile<Element, plain_bits, tokens_per_word, 2>>(problem, stream);
  }
}

}  // namespace

status launch_bitmask(const bitmask_problem& problem, bitmask_share share, stream_t stream) {
  if (problem.jobs == 0 || problem.rows == 0 || problem.columns == 0) {
    return {};
  }
  return problem.element_bytes == sizeof(std::uint32_t)
             ? launch_elements<std::uint32_t>(problem, share, stream)
             : launch_elements<std::uint16_t>(problem, share, stream);
}

}  // namespace warp::detail
