#include <cerrno>
#include <fstream>
#include <iostream>

#include "report/json.h"
#include "scan/command/baseline.h"
#include "scan/command/scan.h"
#include "scan/model/program.h"

namespace warp::detail::scan {
namespace {

enum exit_status : std::uint8_t { clean, has_findings, incomplete };

void write_file(const std::filesystem::path& file, const std::string& text) {
  if (std::ofstream stream(file); !file.empty() && !(stream << text << std::flush)) {
    throw report::refusal({.kind = "usage",
                           .summary = "cannot write this file",
                           .file = file,
                           .expected = "a file in a folder that exists and can be written",
                           .found = std::generic_category().message(errno),
                           .remedy = "name another file"});
  }
}

void write_reports(const options& chosen, const std::vector<report::finding>& findings,
                   bool is_complete) {
  const report::tool self{.name = "warpsafe-scan", .version = WARPSAFE_VERSION};
  write_file(chosen.json_file, report::to_json(self, findings, is_complete));
  write_file(chosen.sarif_file, report::to_sarif(self, findings, is_complete));
}

std::string counted(std::size_t count, const char* noun) {
  return report::concat(count, ' ', noun, count == 1 ? "" : "s");
}

void summarise(const outcome& all, std::size_t left_out) {
  if (all.widths.size() == 1) {
    const int lanes = *all.widths.begin();
    std::cerr << "warpsafe-scan: note: every target has " << lanes << " lanes; add --arch "
              << (lanes == wide_wave ? "gfx1100" : "gfx942") << " to check the other width\n";
  }
  std::cerr << "warpsafe-scan: " << counted(all.findings.size(), "finding") << " in "
            << counted(all.checked_files, "file");
  if (left_out != 0) {
    std::cerr << "; " << left_out << " more silenced or in the baseline";
  }
  if (!all.failures.empty()) {
    std::cerr << "; " << counted(all.failures.size(), "file") << " could not be checked";
  }
  if (all.other_files != 0) {
    std::cerr << "; " << counted(all.other_files, "file") << " not compiled as HIP";
  }
  std::cerr << '\n';
}

exit_status run(const options& chosen) {
  // A scan that is refused or killed must not leave an older, clean report behind.
  write_reports(chosen, {}, false);
  baseline accepted(chosen.baseline);
  if (!chosen.baseline.empty()) {
    accepted.read();
  }

  outcome all = scan_files(chosen);
  std::erase_if(all.findings, [&](const report::finding& fault) {
    return !chosen.kinds.empty() && !chosen.kinds.contains(fault.kind);
  });
  std::size_t left_out =
      all.silenced + std::erase_if(all.findings, [&](const report::finding& fault) {
        return chosen.suppressed.cover(fault) || accepted.take(fault);
      });
  // A baseline from part of a project would call the rest's old findings new.
  if (!chosen.new_baseline.empty() && all.failures.empty()) {
    write_file(chosen.new_baseline, baseline(chosen.new_baseline).text_for(all.findings));
    left_out += all.findings.size();
    all.findings.clear();
  }

  std::vector<report::finding> reports = all.findings;
  reports.insert(reports.end(), all.failures.begin(), all.failures.end());
  for (const report::finding& fault : reports) {
    std::cout << report::to_text(fault);
  }
  std::cout.flush();
  write_reports(chosen, reports, all.failures.empty());
  if (!chosen.is_quiet) {
    summarise(all, left_out);
  }
  if (!all.failures.empty()) {
    return incomplete;
  }
  return all.findings.empty() ? clean : has_findings;
}

}  // namespace
}  // namespace warp::detail::scan

int main(int count, char** words) {
  using namespace warp::detail;
  try {
    const std::optional<scan::options> chosen = scan::parse_options(count, words);
    return chosen ? scan::run(*chosen) : scan::clean;
  } catch (const report::refusal& reason) {
    std::cerr << reason.what();
  } catch (const std::exception& error) {
    std::cerr << "error: warpsafe: " << error.what() << '\n';
  }
  return scan::incomplete;
}
