#include "scan/command/options.h"

#include <getopt.h>
#include <llvm/ADT/StringExtras.h>

#include <iostream>

#include "scan/checks/check.h"
#include "scan/frontend/passes.h"

namespace warp::detail::scan {
namespace {

constexpr std::string_view usage = "warpsafe-scan -p BUILD_FOLDER [OPTION...] [FILE_OR_FOLDER...]";

constexpr std::string_view help = R"(

Lists the wave-width faults of a HIP project, from its compile_commands.json.

  -p FOLDER                  where compile_commands.json is, or the file itself
  --arch TARGET[,TARGET...]  also check these targets, which the build lacks
  --checks NAME[,NAME...]    report only these kinds
  --suppressions FILE        leave out the findings that this file lists; may be repeated
  --baseline FILE            leave out the findings that --write-baseline recorded
  --write-baseline FILE      record today's findings, and do not fail on them
  --json FILE, --sarif FILE  also write the findings there
  --object FILE              scan only the command that writes this file; may be repeated
  --jobs N                   the number of files to scan at once (default: one for each core)
  --quiet                    print no progress and no notes
  --help, --version

The exit status is 0 if all is clean, 1 if there are findings, and 2 if a file could not be read.

Checks: )";

constexpr unsigned max_jobs = 1024;

[[noreturn]] void refuse(const std::string& summary, const std::string& found,
                         const std::string& expected = std::string(usage)) {
  throw report::refusal({.kind = "usage",
                         .summary = summary,
                         .expected = expected,
                         .found = found,
                         .remedy = "see warpsafe-scan --help"});
}

std::vector<std::string> list_in(const char* text) {
  llvm::SmallVector<llvm::StringRef> entries;
  llvm::SplitString(text, entries, ",; \t\r\n");
  if (entries.empty()) {
    refuse("a list is empty", concat('\'', text, '\''));
  }
  return {entries.begin(), entries.end()};
}

std::string check_names() {
  std::string names;
  for (const check& each : checks) {
    names += concat(names.empty() ? "" : ", ", each.name);
  }
  return names;
}

std::string kind_typed(const std::string& typed) {
  const std::string kind = kind_named(typed);
  if (std::ranges::count(checks, kind, &check::name) == 0) {
    refuse("unknown check", concat('\'', typed, '\''), "one of " + check_names());
  }
  return kind;
}

}  // namespace

std::optional<options> parse_options(int count, char** words) {
  constexpr auto known = std::to_array<option>({{"arch", required_argument, nullptr, 'a'},
                                                {"baseline", required_argument, nullptr, 'b'},
                                                {"checks", required_argument, nullptr, 'c'},
                                                {"help", no_argument, nullptr, 'h'},
                                                {"jobs", required_argument, nullptr, 'j'},
                                                {"json", required_argument, nullptr, 'J'},
                                                {"object", required_argument, nullptr, 'o'},
                                                {"quiet", no_argument, nullptr, 'q'},
                                                {"sarif", required_argument, nullptr, 'S'},
                                                {"suppressions", required_argument, nullptr, 'u'},
                                                {"version", no_argument, nullptr, 'v'},
                                                {"write-baseline", required_argument, nullptr, 'w'},
                                                {}});
  options chosen;
  for (int letter = 0;
       (letter = getopt_long(count, words, ":hj:p:", known.data(), nullptr)) != -1;) {
    switch (letter) {
      case 'p':
        chosen.database = optarg + (*optarg == '=' ? 1 : 0);  // As clang-tidy takes it.
        break;
      case 'a':
        std::ranges::transform(list_in(optarg), std::back_inserter(chosen.more_chips), chip_named);
        break;
      case 'c':
        std::ranges::transform(list_in(optarg), std::inserter(chosen.kinds, chosen.kinds.end()),
                               kind_typed);
        break;
      case 'b':
      case 'w':
        (letter == 'b' ? chosen.baseline : chosen.new_baseline) = optarg;
        break;
      case 'J':
      case 'S':
        (letter == 'J' ? chosen.json_file : chosen.sarif_file) = optarg;
        break;
      case 'o':
        chosen.objects.push_back(
            std::filesystem::weakly_canonical(std::filesystem::absolute(optarg)));
        break;
      case 'u':
        chosen.suppressed.read(optarg);
        break;
      case 'j':
        if (!llvm::to_integer(optarg, chosen.jobs, 10) || chosen.jobs < 1 ||
            chosen.jobs > max_jobs) {
          refuse(concat("--jobs needs a number from 1 to ", max_jobs), concat('\'', optarg, '\''));
        }
        break;
      case 'q':
        chosen.is_quiet = true;
        break;
      case 'h':
        std::cout << "Usage: " << usage << help << check_names() << '\n';
        return std::nullopt;
      case 'v':
        std::cout << "warpsafe-scan " WARPSAFE_VERSION "\n";
        return std::nullopt;
      default:
        refuse(letter == ':' ? "an option has no value" : "unknown option",
               words[std::max(optind - 1, 1)]);
    }
  }
  if (chosen.database.empty()) {
    refuse("no build folder was given", "no -p");
  }
  if (!chosen.baseline.empty() && !chosen.new_baseline.empty()) {
    refuse("a scan either reads a baseline or writes one", "--baseline and --write-baseline");
  }
  if (!std::filesystem::is_regular_file(chosen.database)) {
    chosen.database /= "compile_commands.json";
  }
  chosen.files.assign(words + optind, words + count);
  return chosen;
}

}  // namespace warp::detail::scan
