#include "run/command/reporter.h"

#include <fstream>
#include <iostream>

#include "report/json.h"

namespace warp::detail::run {
namespace {

void write_file(const std::string& path, const std::string& text) {
  if (!path.empty() && !(std::ofstream(path) << text << std::flush)) {
    throw report::refusal({.kind = "usage",
                           .summary = "cannot write " + path,
                           .expected = "a file in a folder that exists and may be written",
                           .found = std::generic_category().message(errno),
                           .remedy = "make the folder, or name another file"});
  }
}

}  // namespace

// Until the run ends, the files say that it is not complete.
reporter::reporter(const options& chosen) : chosen_(chosen) { write_files(false); }

void reporter::hear(const message& note) {
  switch (note.subject) {
    case message::topic::started:
      has_started = true;
      break;
    case message::topic::fault:
      add(note.about);
      break;
    case message::topic::stop:
      has_stopped = true;
      std::cerr << note.text;
      break;
    case message::topic::hint:
      hint_ = note.about;
      break;
    case message::topic::launch:
      work_.add(note);
      break;
    case message::topic::progress:
      std::cerr << (chosen_.is_quiet ? "" : "warpsafe-run: " + note.text + '\n');
      break;
    case message::topic::offered:
      offered_.insert(note.text);
      break;
    case message::topic::taken:
      taken_.insert(note.text);
      break;
    case message::topic::caution:
      if (cautions_.insert(note.text).second) {
        std::cerr << "warpsafe-run: " << note.text << '\n';
      }
      break;
  }
}

void reporter::add(const finding& fault) {
  // Without a line, the kernel is all that tells one place from another.
  std::set<std::string> lines{
      concat(fault.file, ':', fault.line, fault.line == 0 ? fault.kernel : "")};
  if (fault.kind == "race") {  // Either of its two lines may have come first.
    lines.insert(concat(fault.related.at(0).file, ':', fault.related.at(0).line));
  }
  const std::string place = concat(*lines.begin(), *lines.rbegin(), fault.summary);
  if (!chosen_.suppressed.cover(fault) && places_.insert(place).second) {
    findings_.push_back(fault);
    std::cerr << to_text(fault);
  }
}

void reporter::finish(bool has_failed) {
  // HIP passes over such a device without a word, and tests may then skip themselves and pass.
  for (const std::string& chip : offered_) {
    if (!taken_.contains(chip)) {
      has_stopped = true;
      std::cerr << to_text(
          {.kind = "rocm",
           .summary = "the program's HIP runtime does not know this target",
           .target = chip,
           .expected = "a HIP runtime that supports " + chip,
           .found = "one that passed the device over",
           .remedy = "use a newer ROCm, or give --arch another target of this width"});
    }
  }
  if (chosen_.shows_statistics) {
    std::cerr << work_.table();
  }
  if (has_failed && !has_stopped && hint_) {
    std::cerr << to_text(*hint_);
  }
  if (has_findings()) {
    std::cerr << "warpsafe-run: " << findings_.size()
              << (findings_.size() == 1 ? " report\n" : " reports\n");
  }
  write_files(!has_stopped);
}

void reporter::write_files(bool is_complete) const {
  const report::tool self{.name = "warpsafe-run", .version = WARPSAFE_VERSION};
  write_file(chosen_.json_file, to_json(self, findings_, is_complete));
  write_file(chosen_.sarif_file, to_sarif(self, findings_, is_complete));
}

}  // namespace warp::detail::run
