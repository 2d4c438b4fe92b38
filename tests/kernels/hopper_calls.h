#pragma once

#include <map>

#include "gemv/hopper/plan.h"

namespace warp::test {

constexpr detail::hopper::capacity whole_h100 = {{0, 132, 132, 117, 120, 110, 102, 105, 120}};

/// A small call for each shape that an H100 chooses, by the shape's index.
inline std::map<int, detail::hopper::workload> a_call_for_each_hopper_shape() {
  const auto size = [](const auto& work) { return work.rows * work.outputs * work.inputs; };
  std::map<int, detail::hopper::workload> calls;
  for (const int step_inputs : {32, 64}) {
    for (const int rows : {7, 13, 30, 61, 90, 125, 190, 250}) {
      for (const int outputs : {70, 1000, 4100, 8500, 17000}) {
        for (const int inputs : {320, 1088, 4160}) {
          const detail::hopper::workload work{rows, outputs, inputs, step_inputs};
          auto& kept = calls.emplace(fastest_plan(work, whole_h100).shape, work).first->second;
          kept = size(work) < size(kept) ? work : kept;
        }
      }
    }
  }
  return calls;
}

}  // namespace warp::test
