// For --compare: notes which store wrote each word of device memory, what kind of number it is, and
// which cross-lane operation fed it.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "run/checks/history.h"
#include "run/machine/block_memory.h"

namespace warp::detail::run {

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

  u32 site_here(const wave& w);
  u32 writer_here(const wave& w, const history& value);
  template <class Visit>
  void each_local_word(const wave& w, const lane_access& access, u32 word, Visit visit);
  history load_word(const wave& w, const lane_access& access, u32 word, block_memory& memory);
  void store_word(const wave& w, const lane_access& access, u32 word, const history& value,
                  block_memory& memory);
  void follow_copy(const wave& w, const lane_access& access, block_memory& memory);

  const launch* work_ = nullptr;
  std::vector<wave_history> waves_;
  std::vector<copied_writers> copied_;
  std::vector<history> shared_;
  std::array<history, 4> on_its_way_;  ///< From global memory straight to shared memory.
  std::unordered_map<u64, u32> sites_;
  std::map<std::array<u64, 4>, u32> writers_;
};

}  // namespace warp::detail::run
