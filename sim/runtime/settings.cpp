#include "settings.h"

#include <cctype>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace warpsafe_sim {
namespace {

/// The variable's words in lower case, whether commas, semicolons or spaces part them.
std::vector<std::string> words_of(const char* variable) {
  std::vector<std::string> words;
  bool in_word = false;
  for (const char* at = std::getenv(variable); at != nullptr && *at != '\0'; ++at) {
    const auto letter = static_cast<unsigned char>(*at);
    if (letter == ',' || letter == ';' || std::isspace(letter) != 0) {
      in_word = false;
      continue;
    }
    if (!in_word) {
      words.emplace_back();
    }
    in_word = true;
    words.back() += static_cast<char>(std::tolower(letter));
  }
  return words;
}

std::vector<int> read_widths() {
  if (std::getenv("WARPSAFE_SIM_DEVICES") == nullptr) {
    return {WARPSAFE_SIM_WIDTHS};
  }
  std::vector<int> widths;
  for (const std::string& name : words_of("WARPSAFE_SIM_DEVICES")) {
    if (name != "sim32" && name != "sim64") {
      std::fprintf(stderr,
                   "warpsafe: WARPSAFE_SIM_DEVICES has '%s', so there is no device; list only "
                   "sim32 and sim64\n",
                   name.c_str());
      return {};
    }
    widths.push_back(std::stoi(name.substr(3)));
  }
  return widths;
}

bool read_seed(std::uint64_t& seed) {
  const std::vector<std::string> words = words_of("WARPSAFE_SIM_SEED");
  if (words.empty()) {
    return true;
  }
  const char* const end = words[0].data() + words[0].size();
  const auto [stop, error] = std::from_chars(words[0].data(), end, seed);
  if (words.size() == 1 && stop == end && error == std::errc{}) {
    return true;
  }
  std::fprintf(stderr,
               "warpsafe: WARPSAFE_SIM_SEED is '%s', so nothing runs; give one whole number of 0 "
               "or more\n",
               std::getenv("WARPSAFE_SIM_SEED"));
  return false;
}

bool read_ignored(unsigned& ignored) {
  for (const std::string& word : words_of("WARPSAFE_SIM_IGNORE")) {
    std::string known;
    unsigned bit = 0;
    for (unsigned kind = 0; kind < ignorable_faults; ++kind) {
      bit |= word == fault_kinds[kind].name ? 1U << kind : 0;
      known.append(" ").append(fault_kinds[kind].name);
    }
    if (bit == 0) {
      std::fprintf(stderr,
                   "warpsafe: WARPSAFE_SIM_IGNORE has '%s', so nothing runs; choose from:%s\n",
                   word.c_str(), known.c_str());
      return false;
    }
    ignored |= bit;
  }
  return true;
}

}  // namespace

const std::vector<int>& device_widths() {
  // Never destroyed: a program's static destructors may still call the runtime.
  static const auto* const all = new std::vector<int>(read_widths());
  return *all;
}

bool read_launch_settings(launch_settings& settings) {
  return read_seed(settings.seed) && read_ignored(settings.ignored);
}

}  // namespace warpsafe_sim
