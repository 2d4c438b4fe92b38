#include "run/channel.h"

#include <sys/socket.h>

#include "run/text.h"

namespace warp::detail::run {
namespace {

/// Calls `visit` with each field, in the order in which they travel.
template <class Message, class Visit>
void each_field(Message& note, Visit visit) {
  auto& about = note.about;
  const auto all = [&](auto&... fields) { (visit(fields), ...); };
  all(note.subject, note.text, note.counts.instructions, note.counts.bytes_loaded,
      note.counts.bytes_stored, note.scratch_bytes, about.kind, about.summary, about.target,
      about.file, about.line, about.inside, about.callers, about.related, about.kernel, about.where,
      about.expected, about.found, about.remedy, about.note);
}

// Each value ends with a zero byte, which no path or name can hold. A list starts with its length.
struct writer {
  std::string& bytes;

  void operator()(const std::string& text) const {
    bytes.append(text, 0, text.find('\0')).push_back('\0');
  }
  void operator()(const report::place& other) const {
    (*this)(other.label);
    (*this)(other.file);
    (*this)(other.line);
  }
  template <class Entry>
  void operator()(const std::vector<Entry>& list) const {
    (*this)(list.size());
    std::ranges::for_each(list, *this);
  }
  void operator()(auto number) const { (*this)(std::to_string(static_cast<u64>(number))); }
};

struct reader {
  std::string_view& bytes;
  bool& is_whole;

  void operator()(std::string& text) const {
    const std::size_t end = bytes.find('\0');
    is_whole &= end != std::string_view::npos;
    text = bytes.substr(0, end);
    bytes.remove_prefix(is_whole ? end + 1 : bytes.size());
  }
  void operator()(report::place& other) const {
    (*this)(other.label);
    (*this)(other.file);
    (*this)(other.line);
  }
  template <class Entry>
  void operator()(std::vector<Entry>& list) const {
    std::size_t count = 0;
    for ((*this)(count); count != 0 && is_whole; --count) {
      (*this)(list.emplace_back());
    }
  }
  template <class Number>
  void operator()(Number& number) const {
    std::string text;
    (*this)(text);
    number = static_cast<Number>(parse_number<u64>(text).value_or(0));
  }
};

}  // namespace

std::string encode(const message& note) {
  std::string bytes;
  each_field(note, writer{bytes});
  return bytes;
}

std::optional<message> decode(std::string_view bytes) {
  message note;
  bool is_whole = true;
  each_field(note, reader{.bytes = bytes, .is_whole = is_whole});
  return is_whole && bytes.empty() ? std::optional(note) : std::nullopt;
}

sockaddr_un channel_address(std::string_view name) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  return address;
}

}  // namespace warp::detail::run
