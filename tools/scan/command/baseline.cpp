#include "scan/command/baseline.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <fstream>

namespace warp::detail::scan {
namespace {

constexpr std::uintmax_t max_baseline_bytes = 16 << 20;

std::string as_utf8(const std::string& text) {
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

std::string without_blanks(std::string code) {
  std::erase_if(code, llvm::isSpace);
  return code;
}

}  // namespace

baseline::baseline(const std::filesystem::path& file)
    : file_(std::filesystem::weakly_canonical(std::filesystem::current_path() / file)) {}

void baseline::read() {
  const auto refusal = [&](const std::string& found) {
    return report::refusal(
        {.kind = "usage",
         .summary = "bad baseline",
         .file = file_,
         .expected = "at most 16 MiB of UTF-8 JSON, as --write-baseline writes it",
         .found = found,
         .remedy = "write it again with --write-baseline"});
  };
  std::error_code error;
  if (std::filesystem::file_size(file_, error) > max_baseline_bytes) {
    throw refusal(error ? error.message() : "a larger file");
  }
  const auto buffer = llvm::MemoryBuffer::getFile(file_.string());
  if (!buffer) {
    throw refusal(buffer.getError().message());
  }
  llvm::StringRef text = (*buffer)->getBuffer();
  text.consume_front("\xef\xbb\xbf");
  llvm::Expected<llvm::json::Value> parsed = llvm::json::parse(text);
  if (!parsed) {
    throw refusal(llvm::toString(parsed.takeError()));
  }
  const llvm::json::Object* whole = parsed->getAsObject();
  const llvm::json::Array* accepted = whole == nullptr ? nullptr : whole->getArray("accepted");
  if (accepted == nullptr || whole->getInteger("format") != 1) {
    throw refusal(R"(JSON without "format": 1 and a list "accepted")");
  }
  for (const llvm::json::Value& each : *accepted) {
    const auto text_of = [&](const char* key) {
      const auto found =
          each.getAsObject() == nullptr ? std::nullopt : each.getAsObject()->getString(key);
      return found ? found->str()
                   : throw refusal(report::concat("an entry with no text for \"", key, '"'));
    };
    ++counts_[{text_of("kind"), text_of("file"), without_blanks(text_of("code"))}];
  }
}

baseline::entry baseline::entry_of(const report::finding& fault) const {
  std::ifstream source(fault.file);
  std::string code;
  for (int line = 0; line < fault.line; ++line) {
    std::getline(source, code);
  }
  return {fault.kind,
          as_utf8(std::filesystem::path(fault.file).lexically_relative(file_.parent_path())),
          as_utf8(llvm::StringRef(code).trim().str())};
}

bool baseline::take(const report::finding& fault) {
  const auto [kind, file, code] = entry_of(fault);
  return --counts_[{kind, file, without_blanks(code)}] >= 0;
}

std::string baseline::text_for(const std::vector<report::finding>& findings) const {
  llvm::json::Array accepted;
  for (const report::finding& fault : findings) {
    const auto [kind, file, code] = entry_of(fault);
    accepted.push_back(llvm::json::Object{{"kind", kind}, {"file", file}, {"code", code}});
  }
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::json::OStream(stream, /*IndentSize=*/2)
      .value(llvm::json::Object{{"format", 1}, {"accepted", std::move(accepted)}});
  return text + '\n';
}

}  // namespace warp::detail::scan
