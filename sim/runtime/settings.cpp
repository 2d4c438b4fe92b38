#include "settings.h"

#include <cctype>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <iterator>
#include <sstream>

#include "reports.h"

namespace warpsafe_sim {
namespace {

/// The variable's words in lower case, whether commas, semicolons or spaces part them.
std::vector<std::string> words_of(const char* variable) {
  const char* const value = std::getenv(variable);
  std::string text = value != nullptr ? value : "";
  for (char& letter : text) {
    letter = letter == ',' || letter == ';'
                 ? ' '
                 : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

bool refuse(const char* variable, const char* word, const std::string& remedy) {
  std::fprintf(stderr, "warpsafe: %s has '%s', so nothing runs; %s\n", variable, word,
               remedy.c_str());
  return false;
}

std::vector<int> read_widths() {
  if (std::getenv("WARPSAFE_SIM_DEVICES") == nullptr) {
    return {WARPSAFE_SIM_WIDTHS};
  }
  std::vector<int> widths;
  for (const std::string& name : words_of("WARPSAFE_SIM_DEVICES")) {
    if (name != "sim32" && name != "sim64") {
      refuse("WARPSAFE_SIM_DEVICES", name.c_str(), "list only sim32 and sim64");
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
  return (words.size() == 1 && stop == end && error == std::errc{}) ||
         refuse("WARPSAFE_SIM_SEED", std::getenv("WARPSAFE_SIM_SEED"),
                "give one whole number of 0 or more");
}

bool read_ignored(std::set<std::string>& ignored) {
  std::string known = " ";
  // After these, hardware may still give the intended answer.
  for (const fault_kind& kind : {fault::inactive_lane, fault::sync_mask, fault::missed_barrier,
                                 fault::split_barrier, fault::loop_exit, fault::loop_route}) {
    known.append(kind.name).append(" ");
  }
  for (const std::string& word : words_of("WARPSAFE_SIM_IGNORE")) {
    if (known.find(' ' + word + ' ') == std::string::npos) {
      return refuse("WARPSAFE_SIM_IGNORE", word.c_str(), "choose from:" + known);
    }
    ignored.insert(word);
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
