#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>

namespace warp::detail::run {

/// Starts a thread that lives until the process ends. It takes none of the program's signals, and
/// has IEEE arithmetic even if the program flushes subnormal numbers.
void start_thread(std::function<void()> body);

/// The host's cores, lent to whichever launches are running.
class cores {
 public:
  /// `count` includes the thread that calls `share`.
  explicit cores(int count);

  /// Calls `work` on this thread, and on each other core that is or becomes free before it returns.
  /// Returns when all of those calls have.
  void share(const std::function<void()>& work);

 private:
  struct job {
    const std::function<void()>* work;
    int helpers = 0;
    bool is_open = true;
  };

  [[noreturn]] void help();

  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable left_;
  std::list<job> jobs_;
};

}  // namespace warp::detail::run
