// For --compare: notes which store wrote each word of device memory, what kind of number it is, and
// which cross-lane operation fed it.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "run/checks/history.h"
#include "run/checks/number_types.h"
#include "run/machine/block_memory.h"

namespace warp::detail::run {

struct word_in_memory {
  history origin;
  number_type type;
};

class provenance {
 public:
  void start_launch(const launch& work);
  void start_block(std::size_t waves);

  void before_instruction(const wave& w);
  void before_access(const wave& w, const lane_access& access, block_memory& memory);
  void before_uniform_load(const wave& w, std::span<const u32> writers);

 private:
  /// What one of HIP's own kernels has loaded.
  using copied_writers = std::array<std::array<u32, 4>, max_lanes>;

  struct word_in_lanes {
    history origin;
    lane_types types;
  };

  u32 site_here(const wave& w);
  u32 writer_here(const wave& w, const history& value, number_type type);
  word_in_lanes load_word(const wave& w, const lane_access& access, u32 word, block_memory& memory);
  void store_word(const wave& w, const lane_access& access, u32 word, const word_in_lanes& value,
                  block_memory& memory);
  void follow_atomic(const wave& w, const lane_access& access, block_memory& memory);
  void follow_copy(const wave& w, const lane_access& access, block_memory& memory);

  const launch* work_ = nullptr;
  std::vector<wave_history> waves_;
  std::vector<wave_types> types_;
  std::vector<copied_writers> copied_;
  std::vector<word_in_memory> shared_;
  std::array<word_in_lanes, 4> on_its_way_;  ///< From global memory straight to shared memory.
  std::unordered_map<u64, u32> sites_;
  std::map<std::array<u64, 4>, u32> writers_;
};

}  // namespace warp::detail::run
