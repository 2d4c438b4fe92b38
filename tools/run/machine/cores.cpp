#include "run/machine/cores.h"

#include <pthread.h>

#include <algorithm>
#include <cfenv>
#include <csignal>
#include <thread>

namespace warp::detail::run {

void start_thread(std::function<void()> body) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread([run = std::move(body)] {
    std::fesetenv(FE_DFL_ENV);
    run();
  }).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

cores::cores(int count) {
  for (int core = 1; core < count; ++core) {
    start_thread([this] { help(); });
  }
}

void cores::share(const std::function<void()>& work) {
  std::unique_lock lock(mutex_);
  const auto mine = jobs_.insert(jobs_.end(), {.work = &work});
  lock.unlock();
  posted_.notify_all();
  work();
  lock.lock();
  mine->is_open = false;
  left_.wait(lock, [&] { return mine->helpers == 0; });
  jobs_.erase(mine);
}

void cores::help() {
  std::unique_lock lock(mutex_);
  for (;;) {
    const auto open = std::ranges::find_if(jobs_, &job::is_open);
    if (open == jobs_.end()) {
      posted_.wait(lock);
      continue;
    }
    ++open->helpers;
    lock.unlock();
    (*open->work)();
    lock.lock();
    open->is_open = false;  // It returned, so there is nothing left to start.
    --open->helpers;
    left_.notify_all();
  }
}

}  // namespace warp::detail::run
