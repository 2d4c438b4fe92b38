#include "scan/frontend/passes.h"

#include <clang/Basic/Version.h>
#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/TargetParser/TargetParser.h>

namespace warp::detail::scan {
namespace {

using words = std::vector<std::string>;

std::string word_after(const words& command, std::string_view option) {
  const auto found = std::ranges::find(command, option);
  return found == command.end() || found + 1 == command.end() ? "" : found[1];
}

bool compiles_hip(const source_file& source) {
  const auto has_program = [&](llvm::StringRef name) {  // It may follow a launcher, such as ccache.
    return llvm::any_of(llvm::ArrayRef(source.command).take_front(2), [&](const std::string& word) {
      return llvm::sys::path::stem(word) == name;
    });
  };
  const auto has_word = [&](llvm::StringRef start) {
    return llvm::any_of(source.command,
                        [&](llvm::StringRef word) { return word.starts_with(start); });
  };
  const std::string language = word_after(source.command, "-x");
  if (has_program("nvcc")) {
    return false;
  }
  if (language == "hip" || has_word("-xhip")) {
    return true;
  }
  const llvm::StringRef ending = llvm::sys::path::extension(source.path);
  return language.empty() && (ending == ".hip" || (has_program("hipcc") && ending != ".c"));
}

/// What the file's own compiler prints for -###. Only it knows what hipcc and configuration files
/// add.
std::string ask_compiler(const source_file& source, const words& more) {
  llvm::SmallString<128> log;
  std::string text;
  if (const std::error_code error = llvm::sys::fs::createTemporaryFile("warpsafe-scan", "", log)) {
    text = "no temporary file: " + error.message();
  } else {
    const llvm::FileRemover remover(log);
    std::vector<llvm::StringRef> command{"sh", "-c", R"(cd "$0" && exec "$@")", source.folder};
    llvm::append_range(command, source.command);
    llvm::append_range(command, more);
    llvm::append_range(command, std::array{"--cuda-compile-host-device", "-w", "-###"});
    const int status = llvm::sys::ExecuteAndWait("/bin/sh", command, std::nullopt,
                                                 {llvm::StringRef(), log.str(), log.str()});
    const auto printed = llvm::MemoryBuffer::getFile(log);
    text = printed ? (*printed)->getBuffer().str() : printed.getError().message();
    if (status == 0) {
      return text;
    }
  }
  llvm::StringRef why = text;
  why = why.contains("error:") ? why.substr(why.find("error:")) : why;
  throw unreadable({.summary = "the compiler refused this file's command, so it was not checked",
                    .expected = "a command that runs here, in " + source.folder,
                    .found = why.split('\n').first.str(),
                    .remedy = "scan on a machine that can build the project"});
}

/// Another version predefines other macros, and the checks are about those.
void require_same_clang(llvm::StringRef answer) {
  const llvm::StringRef version = answer.split("clang version ").second.split('\n').first;
  if (version.split('.').first != CLANG_VERSION_MAJOR_STRING) {
    throw unreadable(
        {.summary = "this file has another compiler than the scan, so it was not checked",
         .expected = "Clang " CLANG_VERSION_MAJOR_STRING,
         .found = version.empty() ? "a compiler that is not Clang" : "Clang " + version.str(),
         .remedy = "build warpsafe-scan with the ROCm that builds this project"});
  }
}

void add_passes(const source_file& source, const words& more, std::vector<pass>& passes) {
  const std::string answer = ask_compiler(source, more);
  require_same_clang(answer);
  for (const llvm::StringRef line : llvm::split(answer, '\n')) {
    llvm::BumpPtrAllocator memory;
    llvm::StringSaver saver(memory);
    llvm::SmallVector<const char*> split;
    llvm::cl::TokenizeGNUCommandLine(line, saver, split);
    const words command(split.begin(), split.end());
    if (command.size() < 2 || command[1] != "-cc1" || word_after(command, "-x") != "hip") {
      continue;
    }
    const bool is_device = llvm::is_contained(command, "-fcuda-is-device");
    if (is_device && !word_after(command, "-triple").starts_with("amdgcn")) {
      continue;  // amdgcnspirv has no width until it is loaded.
    }
    const std::string target = is_device ? word_after(command, "-target-cpu") : "";
    if (std::ranges::count(passes, target, &pass::target) == 0) {
      passes.insert(is_device ? passes.end() : passes.begin(),
                    {.target = target, .command = command});
    }
  }
}

}  // namespace

std::vector<source_file> read_database(const std::filesystem::path& file) {
  std::string error;
  std::unique_ptr<clang::tooling::CompilationDatabase> database =
      clang::tooling::JSONCompilationDatabase::loadFromFile(
          file.string(), error, clang::tooling::JSONCommandLineSyntax::Gnu);
  // Clang reads as much as there is of a list that was cut short.
  if (const auto text = llvm::MemoryBuffer::getFile(file.string());
      database != nullptr && (!text || !(*text)->getBuffer().rtrim().ends_with("]"))) {
    database = nullptr;
    error = "a list with no end";
  }
  if (database == nullptr) {
    throw report::refusal(
        {.kind = "usage",
         .summary = "cannot read the compile commands",
         .file = file,
         .expected = "a compile_commands.json",
         .found = error,
         .remedy = "configure with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, or build under bear"});
  }
  std::vector<source_file> sources;
  for (clang::tooling::CompileCommand& entry : database->getAllCompileCommands()) {
    const std::filesystem::path folder =
        std::filesystem::absolute(file).parent_path() / entry.Directory;
    llvm::BumpPtrAllocator memory;
    llvm::SmallVector<const char*> command;
    for (const std::string& word : entry.CommandLine) {
      command.push_back(word.c_str());
    }
    // One that is missing stays in the command, and the compiler names it.
    llvm::consumeError(llvm::cl::ExpansionContext(memory, llvm::cl::TokenizeGNUCommandLine)
                           .setCurrentDir(folder.native())
                           .expandResponseFiles(command));
    source_file source{.path = std::filesystem::weakly_canonical(folder / entry.Filename),
                       .folder = folder,
                       .command = {command.begin(), command.end()},
                       .output = {}};
    source.output = std::filesystem::weakly_canonical(folder / word_after(source.command, "-o"));
    source.is_hip = compiles_hip(source);
    sources.push_back(std::move(source));
  }
  return sources;
}

std::string chip_named(const std::string& target) {
  const std::string chip = llvm::StringRef(target).split(':').first.lower();
  if (!chip.starts_with("gfx") || llvm::AMDGPU::parseArchAMDGCN(chip) == llvm::AMDGPU::GK_NONE) {
    throw report::refusal(
        {.kind = "usage",
         .summary = "unknown target",
         .expected = "an AMD target of one width that " + clang_version() + " knows",
         .found = report::concat('\'', target, '\''),
         .remedy = "name one such as gfx942 or gfx1100"});
  }
  return chip;
}

std::vector<pass> passes_of(const source_file& source, const std::vector<std::string>& more_chips) {
  std::vector<pass> passes;
  add_passes(source, {}, passes);
  words more;
  for (const std::string& chip : more_chips) {
    if (std::ranges::count(passes, chip, &pass::target) == 0) {
      more.push_back("--offload-arch=" + chip);
    }
  }
  if (!more.empty()) {
    add_passes(source, more, passes);
  }
  for (const std::string& chip : more_chips) {
    if (std::ranges::count(passes, chip, &pass::target) == 0) {
      throw unreadable({.summary = "this file's command drops a target, so it was not checked",
                        .expected = "a device pass for " + chip,
                        .found = "none",
                        .remedy = "add the target to the build, instead of to --arch"});
    }
  }
  if (passes.size() < 2 || !passes.front().target.empty()) {
    throw unreadable({.summary = "this file has no target of a fixed width, so it was not checked",
                      .expected = "a host pass and a device pass for an AMD target",
                      .found = report::concat(passes.size(), " such passes"),
                      .remedy = "name targets with --arch, such as gfx942,gfx1100"});
  }
  return passes;
}

std::string clang_version() { return "Clang " CLANG_VERSION_STRING; }

}  // namespace warp::detail::scan
