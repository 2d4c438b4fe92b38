#include "run/command/options.h"

#include <getopt.h>

#include <array>
#include <iostream>

#include "run/text.h"

namespace warp::detail::run {
namespace {

constexpr std::string_view usage =
    "warpsafe-run --arch TARGET [OPTION...] [--] PROGRAM [ARGUMENT...]";

constexpr std::string_view help = R"(

Runs an unmodified ROCm program on the CPU, as if it had the given AMD card.

  --arch TARGET[,TARGET...]  the card; each target in the list is one device
  --jobs N                   the number of cores that run blocks (default: all)
  --statistics               print each kernel's instructions and memory traffic
  --prefer-card              if this machine has such a card, just run the program on it
  --quiet                    do not say so if the program never uses a GPU
  --help, --version

The exit status is the program's, or 1 if that was 0 and there are reports, or 125 if the runner
cannot go on.

Targets: )";

constexpr int max_jobs = 1024;

[[noreturn]] void refuse(const std::string& summary, const std::string& found) {
  throw report::refusal({.kind = "usage",
                         .summary = summary,
                         .expected = std::string(usage),
                         .found = found,
                         .remedy = "see warpsafe-run --help"});
}

int parse_jobs(const char* text) {
  const int jobs = parse_number<int>(text).value_or(0);
  if (jobs < 1 || jobs > max_jobs) {
    refuse(concat("--jobs needs a number from 1 to ", max_jobs), concat('\'', text, '\''));
  }
  return jobs;
}

}  // namespace

std::optional<options> parse_options(int count, char** words) {
  constexpr auto known = std::to_array<option>({{"arch", required_argument, nullptr, 'a'},
                                                {"jobs", required_argument, nullptr, 'j'},
                                                {"statistics", no_argument, nullptr, 's'},
                                                {"prefer-card", no_argument, nullptr, 'p'},
                                                {"quiet", no_argument, nullptr, 'q'},
                                                {"help", no_argument, nullptr, 'h'},
                                                {"version", no_argument, nullptr, 'v'},
                                                {}});
  options chosen;
  std::optional<std::string> targets;
  // "+" leaves the program's own options alone, and ":" leaves the messages to us.
  for (int letter = 0; (letter = getopt_long(count, words, "+:h", known.data(), nullptr)) != -1;) {
    switch (letter) {
      case 'a':
        targets = targets ? concat(*targets, ',', optarg) : optarg;
        break;
      case 'j':
        chosen.jobs = parse_jobs(optarg);
        break;
      case 's':
        chosen.shows_statistics = true;
        break;
      case 'p':
        chosen.prefers_card = true;
        break;
      case 'q':
        chosen.is_quiet = true;
        break;
      case 'h':
        std::cout << "Usage: " << usage << help << known_targets() << '\n';
        return std::nullopt;
      case 'v':
        std::cout << "warpsafe-run " WARPSAFE_VERSION "\n";
        return std::nullopt;
      default:
        refuse(letter == ':' ? "an option has no value" : "unknown option",
               words[std::max(optind - 1, 1)]);
    }
  }
  if (!targets) {
    refuse("no target was given", "no --arch before the program");
  }
  chosen.devices = parse_targets(*targets);
  chosen.command.assign(words + optind, words + count);
  if (chosen.command.empty()) {
    refuse("no program was given", "only options");
  }
  return chosen;
}

}  // namespace warp::detail::run
