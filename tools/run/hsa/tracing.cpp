#include "run/hsa/tracing.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdio>

#include "run/hsa/session.h"
#include "run/machine/address_space.h"
#include "run/trace.h"

namespace warp::detail::run {
namespace {

class trace_file {
 public:
  trace_file() : file_(std::fopen(this_session().trace_path.c_str(), "ae")) {}

  void write(trace_record record, std::string_view first = {}, std::string_view second = {}) {
    record.process = getpid();
    record.payload_bytes = first.size() + second.size();
    const std::scoped_lock lock(mutex_);
    const auto put = [&](const void* bytes, std::size_t size) {
      return size == 0 || std::fwrite(bytes, size, 1, file_) == 1;
    };
    // Other processes of the program append too.
    const bool is_written = file_ != nullptr && flock(fileno(file_), LOCK_EX) == 0 &&
                            put(&record, sizeof record) && put(first.data(), first.size()) &&
                            put(second.data(), second.size()) && std::fflush(file_) == 0 &&
                            flock(fileno(file_), LOCK_UN) == 0;
    if (!is_written) {
      stop(finding{.kind = "trace",
                   .summary = "the results cannot be kept for comparing",
                   .expected = "room for twice all that the program reads back, in " +
                               this_session().trace_path,
                   .found = std::generic_category().message(errno),
                   .remedy = "set TMPDIR to a folder with more room, or compare a smaller test"});
    }
  }

 private:
  std::mutex mutex_;
  std::FILE* file_;
};

struct watched_memory {
  std::mutex mutex;
  std::vector<const void*> beginnings;
};

bool is_tracing() { return !this_session().trace_path.empty(); }

/// Pointers differ from run to run, so each becomes its offset in its allocation.
std::string without_pointers(const void* from, u64 bytes) {
  std::string copy(static_cast<const char*>(from), bytes);
  for (u64 at = 0; at + sizeof(u64) <= bytes; at += sizeof(u64)) {
    const auto word = read_unaligned<u64>(&copy[at]);
    const std::optional<allocation> target =
        word >> 44 == address_of(from) >> 44 ? device_memory().find(word) : std::nullopt;
    if (target) {
      write_unaligned(&copy[at], word - target->begin);
    }
  }
  return copy;
}

void write_output(const allocation& source, u64 address, u64 bytes,
                  trace_record::topic subject = trace_record::topic::output) {
  const std::span<const u32> writers = source.writers_at(address, bytes);
  immortal<trace_file>().write(
      {.subject = subject,
       .bytes = bytes,
       .offset = address - source.begin,
       .allocation_bytes = source.size},
      without_pointers(pointer_to(address), bytes),
      {reinterpret_cast<const char*>(writers.data()), writers.size_bytes()});
}

void write_if_a_kernel_wrote(const void* begin) {
  const std::optional<allocation> found = device_memory().find(address_of(begin));
  if (found && std::ranges::any_of(found->writers_at(found->begin, found->size),
                                   [](u32 writer) { return writer > the_host; })) {
    write_output(*found, found->begin, found->size);
  }
}

}  // namespace

void trace_writer(u32 id, number_type type, const finding& description) {
  immortal<trace_file>().write({.subject = trace_record::topic::writer,
                                .id = id,
                                .kind = static_cast<u32>(type.kind),
                                .coarsest = static_cast<u32>(type.coarsest)},
                               encode({.about = description}));
}

void trace_copy(const void* to, const void* from, u64 bytes) {
  if (!is_tracing()) {
    return;
  }
  const auto on_device = [](const void* pointer) {
    const std::optional<allocation> found = device_memory().find(address_of(pointer));
    return found && !found->is_on_host ? found : std::nullopt;
  };
  const std::optional<allocation> source = on_device(from);
  const std::optional<allocation> target = on_device(to);
  if (source && !target) {
    write_output(*source, address_of(from),
                 std::min(bytes, source->begin + source->size - address_of(from)));
  } else if (target) {
    const std::span<u32> writers = target->writers_at(address_of(to), bytes);
    const std::span<const u32> copied =
        source ? source->writers_at(address_of(from), bytes) : std::span<u32>();
    std::ranges::fill(writers, the_host);
    std::copy_n(copied.begin(), std::min(copied.size(), writers.size()), writers.begin());
    if (!source) {
      immortal<trace_file>().write({.subject = trace_record::topic::input,
                                    .id = std::hash<std::string>()(without_pointers(from, bytes)),
                                    .bytes = bytes});
    }
  }
}

void trace_host_memory(const void* begin) {
  if (!is_tracing()) {
    return;
  }
  static const int at_exit = std::atexit([] {
    auto& watched = immortal<watched_memory>();
    const std::scoped_lock lock(watched.mutex);
    std::ranges::for_each(std::exchange(watched.beginnings, {}), write_if_a_kernel_wrote);
  });
  static_cast<void>(at_exit);
  auto& watched = immortal<watched_memory>();
  const std::scoped_lock lock(watched.mutex);
  watched.beginnings.push_back(begin);
}

void trace_idle_device() {
  auto& watched = immortal<watched_memory>();
  const std::scoped_lock lock(watched.mutex);
  for (const void* const begin : watched.beginnings) {
    const std::optional<allocation> found = device_memory().find(address_of(begin));
    if (found && found->writers != nullptr && found->has_news().exchange(0) != 0) {
      write_output(*found, found->begin, found->size, trace_record::topic::interim_output);
    }
  }
}

void trace_release(const void* begin) {
  auto& watched = immortal<watched_memory>();
  const std::scoped_lock lock(watched.mutex);
  if (std::erase(watched.beginnings, begin) != 0) {
    write_if_a_kernel_wrote(begin);
  }
}

}  // namespace warp::detail::run
