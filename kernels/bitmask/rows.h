// The bitmask's kernel bodies: each finds a job's two rows and hands them to a Tile, which masks
// the block's part of them. A small batch takes about a microsecond, so plain calls skip the
// lookup.
#pragma once

#include <warp/wave.h>

#include <cstdint>

#include "bitmask/problem.h"

namespace warp::detail {

enum class bitmask_rows : std::uint8_t {
  direct,     ///< blockIdx.y is the row of both matrices.
  looked_up,  ///< blockIdx.y is the job.
  looped,     ///< There may be more jobs than the grid has rows.
};

template <class Tile, bitmask_rows Rows>
struct bitmask_body {
  using element = typename Tile::element;

  bitmask_problem problem;

  static constexpr int block_threads(int /*lanes*/) { return Tile::threads; }

  template <int Lanes>
  __device__ void operator()(wave<Lanes> self) const {
    if constexpr (Rows == bitmask_rows::direct) {
      Tile{problem, logits_row(blockIdx.y), mask_row(blockIdx.y)}.apply(self);
    } else if constexpr (Rows == bitmask_rows::looked_up) {
      run_job(self, blockIdx.y);
    } else {
      for (std::int64_t job = blockIdx.y; job < problem.jobs; job += gridDim.y) {
        run_job(self, job);
      }
    }
  }

  [[nodiscard]] __device__ element* logits_row(std::int64_t row) const {
    return static_cast<element*>(problem.logits) + row * problem.logits_stride;
  }

  [[nodiscard]] __device__ const std::uint32_t* mask_row(std::int64_t row) const {
    return problem.mask + row * problem.mask_stride;
  }

  template <int Lanes>
  __device__ void run_job(wave<Lanes> self, std::int64_t job) const {
    const std::int64_t row = problem.job_rows != nullptr ? problem.job_rows[job] : job;
    const std::int64_t row_of_mask = problem.mask_follows_job ? job : row;
    if (row < 0 || row >= problem.rows || row_of_mask >= problem.mask_rows ||
        (problem.token_mask != nullptr && problem.token_mask[row] == 0)) {
      return;
    }
    const bool has_pointers = problem.logits_pointers != nullptr;
    auto* const logits =
        has_pointers ? static_cast<element*>(problem.logits_pointers[row]) : logits_row(row);
    const auto* const mask =
        has_pointers ? problem.mask_pointers[row_of_mask] : mask_row(row_of_mask);
    if (!has_pointers || (logits != nullptr && mask != nullptr)) {
      Tile{problem, logits, mask}.apply(self);
    }
  }
};

}  // namespace warp::detail
