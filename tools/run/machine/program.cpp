#include "run/machine/program.h"

#include <cstdlib>

namespace warp::detail::run {

program::program(decoder& decoding, u64 begin, u64 size)
    : decoder_(&decoding),
      begin_(begin),
      size_(size),
      starts_(static_cast<const straight_run**>(std::calloc(size / 4 + 1, sizeof(void*)))) {
  if (starts_ == nullptr) {
    throw std::bad_alloc();
  }
}

program::~program() { std::free(starts_); }

const straight_run* program::decode_run(u64 pc) {
  const std::scoped_lock lock(mutex_);
  const straight_run*& start = starts_[(pc - begin_) / 4];
  if (start != nullptr) {
    return start;
  }
  straight_run& run = runs_.emplace_back();
  run.end = pc;
  while (run.end + 4 <= begin_ + size_ && !run.ends_with_global_load &&
         (run.steps.empty() || !run.steps.back()->ends_run)) {
    const u64 address = run.end;
    const std::size_t first_step = run.steps.size();
    const disassembler::line line = line_at(address);
    run.end += line.size;
    ++run.instructions;
    try {
      if (line.text.empty()) {
        throw not_modelled("an encoding that ROCm's disassembler does not know");
      }
      decoder_->meanings.decode(line.text, *pointer_to<u32>(address), run.end, run.steps);
    } catch (const not_modelled& reason) {
      // What comes before it still runs, and may have something to report.
      run.steps.push_back(control([reason](wave&) { throw reason; }));
    }
    run.ends_with_global_load = line.text.starts_with("global_load") ||
                                line.text.starts_with("buffer_load") ||
                                line.text.starts_with("flat_load");
    for (std::size_t step = first_step; step < run.steps.size(); ++step) {
      run.steps[step]->address = address;
    }
  }
  std::atomic_ref(start).store(&run, std::memory_order_release);
  return &run;
}

}  // namespace warp::detail::run
