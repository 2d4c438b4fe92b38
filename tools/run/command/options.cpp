#include "run/command/options.h"

#include <getopt.h>

#include <array>
#include <cmath>
#include <iostream>

#include "run/text.h"

namespace warp::detail::run {
namespace {

constexpr std::string_view usage =
    "warpsafe-run {--arch TARGET | --compare TARGET,TARGET} [OPTION...] [--] PROGRAM [ARGUMENT...]";

constexpr std::string_view help = R"(

Runs an unmodified ROCm program on the CPU, as if it had the given AMD card.

  --arch TARGET[,TARGET...]  the card; each target in the list is one device
  --compare TARGET,TARGET    run it on each, and report the first result that differs
  --tolerance NUMBER         the relative difference of floats that --compare takes for rounding
  --kernel PATTERN           check only kernels whose names contain this; may be repeated
  --no-checks                check only what would harm the host
  --suppressions FILE        leave out the reports that this file lists; may be repeated
  --json FILE, --sarif FILE  also write the reports there
  --jobs N                   the number of cores that run blocks (default: all)
  --statistics               print each kernel's instructions and memory traffic
  --prefer-card              if this machine has such a card, just run the program on it
  --quiet                    print no progress and no notes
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
                                                {"compare", required_argument, nullptr, 'c'},
                                                {"tolerance", required_argument, nullptr, 't'},
                                                {"kernel", required_argument, nullptr, 'k'},
                                                {"no-checks", no_argument, nullptr, 'n'},
                                                {"suppressions", required_argument, nullptr, 'u'},
                                                {"json", required_argument, nullptr, 'J'},
                                                {"sarif", required_argument, nullptr, 'S'},
                                                {"jobs", required_argument, nullptr, 'j'},
                                                {"statistics", no_argument, nullptr, 's'},
                                                {"prefer-card", no_argument, nullptr, 'p'},
                                                {"quiet", no_argument, nullptr, 'q'},
                                                {"help", no_argument, nullptr, 'h'},
                                                {"version", no_argument, nullptr, 'v'},
                                                {}});
  options chosen;
  std::optional<std::string> targets;
  bool has_arch = false;
  bool has_checks = true;
  // "+" leaves the program's own options alone, and ":" leaves the messages to us.
  for (int letter = 0; (letter = getopt_long(count, words, "+:h", known.data(), nullptr)) != -1;) {
    switch (letter) {
      case 'a':
      case 'c':
        (letter == 'c' ? chosen.compares : has_arch) = true;
        targets = targets ? concat(*targets, ',', optarg) : optarg;
        break;
      case 't':
        chosen.tolerance = parse_number<double>(optarg).value_or(-1);
        if (std::isnan(*chosen.tolerance) || *chosen.tolerance < 0 || *chosen.tolerance >= 1) {
          refuse("--tolerance needs a number from 0 to below 1, such as 1e-3",
                 concat('\'', optarg, '\''));
        }
        break;
      case 'k':
        chosen.checked_kernels.emplace_back(*optarg == '\0' ? "*" : optarg);
        break;
      case 'n':
        has_checks = false;
        break;
      case 'u':
        chosen.suppressed.read(optarg);
        break;
      case 'J':
      case 'S':
        (letter == 'J' ? chosen.json_file : chosen.sarif_file) = optarg;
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
  if (chosen.compares && (has_arch || chosen.prefers_card || chosen.devices.size() != 2)) {
    refuse("--compare takes two targets, and neither --arch nor --prefer-card", *targets);
  }
  if (!has_checks) {
    chosen.checked_kernels.clear();
  } else if (chosen.checked_kernels.empty()) {
    chosen.checked_kernels.emplace_back("*");
  }
  chosen.command.assign(words + optind, words + count);
  if (chosen.command.empty()) {
    refuse("no program was given", "only options");
  }
  return chosen;
}

}  // namespace warp::detail::run
