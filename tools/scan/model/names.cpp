#include "scan/model/names.h"

#include <algorithm>
#include <cctype>
#include <string>
#include <vector>

namespace warp::detail::scan {
namespace {

/// "kWarp_SIZE64" gives k, warp, size and 64.
std::vector<std::string> words_of(std::string_view identifier) {
  std::vector<std::string> words;
  unsigned char before = '_';
  for (const unsigned char letter : identifier) {
    if (std::isalnum(letter) != 0) {
      if (std::isalnum(before) == 0 || (std::isupper(letter) != 0 && std::islower(before) != 0) ||
          (std::isdigit(letter) != 0) != (std::isdigit(before) != 0)) {
        words.emplace_back();
      }
      words.back() += static_cast<char>(std::tolower(letter));
    }
    before = letter;
  }
  return words;
}

}  // namespace

std::string kind_named(std::string_view typed) {
  std::string kind;
  for (const std::string& word : words_of(typed)) {
    kind += (kind.empty() ? "" : "-") + word;
  }
  return kind;
}

name_hint hint_of(std::string_view identifier) {
  const std::vector<std::string> words = words_of(identifier);
  const auto has = [&](std::initializer_list<std::string_view> any) {
    return std::ranges::find_first_of(words, any) != words.end();
  };
  const auto ends_with = [&](std::initializer_list<std::string_view> any, std::size_t back = 1) {
    return words.size() >= back && std::ranges::count(any, words[words.size() - back]) != 0;
  };
  if (has({"tile",    "block", "max",   "min",   "upper",  "lower", "bound", "logical",
           "virtual", "sub",   "half",  "warps", "waves",  "row",   "rows",  "col",
           "cols",    "bytes", "bits",  "vec",   "vector", "head",  "dim",   "chunk",
           "group",   "bank",  "banks", "32",    "64"})) {
    return name_hint::something_else;
  }
  const std::initializer_list<std::string_view> wave{"warp", "wave", "wavefront", "wf"};
  if (ends_with({"warpsize", "wavesize", "wavefrontsize"}) ||
      (ends_with({"size", "width"}) && ends_with(wave, 2))) {
    return name_hint::wave_size;
  }
  return ends_with(wave) || ends_with({"lanes", "width"}) ||
                 (has(wave) && ends_with({"threads", "size", "sz", "static"}))
             ? name_hint::width
             : name_hint::none;
}

}  // namespace warp::detail::scan
