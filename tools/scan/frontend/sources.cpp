#include "scan/frontend/sources.h"

#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <llvm/ADT/StringExtras.h>

#include <filesystem>
#include <utility>

namespace warp::detail::scan {
namespace {

/// A longer conditional switches code on or off. It does not choose between values.
constexpr unsigned max_choice_lines = 40;

chosen_by choice_of_macro(llvm::StringRef name) {
  if (name.starts_with("__AMDGCN_WAVEFRONT_SIZE")) {
    return chosen_by::wavefront_macro;
  }
  return name.starts_with_insensitive("__gfx") ? chosen_by::target : chosen_by::nothing;
}

/// The kinds after "warpsafe-scan: ignore", or nothing if the comment does not say that.
std::optional<std::vector<std::string>> silenced_kinds(llvm::StringRef comment) {
  constexpr llvm::StringRef tool = "warpsafe-scan";
  const std::size_t start = comment.find_insensitive(tool);
  llvm::StringRef rest = comment.substr(start).substr(tool.size()).ltrim(": \t");
  if (!rest.consume_front_insensitive("ignore")) {
    return std::nullopt;
  }
  llvm::SmallVector<llvm::StringRef> typed;
  if (rest = rest.ltrim(); rest.consume_front("(") || rest.consume_front("[")) {
    llvm::SplitString(rest.substr(0, rest.find_first_of(")]")), typed, ", \t");
  }
  std::vector<std::string> kinds;
  for (const llvm::StringRef word : typed) {
    kinds.push_back(kind_named(word));
  }
  return kinds;
}

}  // namespace

sources::sources(clang::Preprocessor& preprocessor, program& out)
    : preprocessor_(preprocessor), manager_(preprocessor.getSourceManager()), out_(out) {
  const std::string& own = preprocessor.getHeaderSearchInfo().getHeaderSearchOpts().ResourceDir;
  toolchain_folders_.push_back(std::filesystem::path(own).lexically_normal() / "");

  // In `#if __GFX9__`, a name that is no macro counts as 0, and no callback hears of it.
  preprocessor.setPreprocessToken(true);
  preprocessor.setTokenWatcher([this](const clang::Token& token) {
    if (preprocessor_.isParsingIfOrElifDirective() && token.is(clang::tok::identifier)) {
      note_test(token);
    }
  });
}

std::string sources::path_of(clang::FileID file) const {
  const clang::OptionalFileEntryRef entry = manager_.getFileEntryRefForID(file);
  return entry ? manager_.getFileManager().getCanonicalName(*entry).str() : "";
}

const sources::file_facts& sources::facts_of(clang::FileID file) {
  const auto [found, is_new] = files_.try_emplace(file);
  file_facts& facts = found->second;
  if (is_new) {
    facts.path = out_.keep(path_of(file));
    facts.is_toolchains = file != manager_.getMainFileID() &&
                          llvm::any_of(toolchain_folders_, [&](const std::string& folder) {
                            return facts.path.starts_with(folder);
                          });
    facts.is_users = !facts.path.empty() && !facts.is_toolchains &&
                     !manager_.isInSystemHeader(manager_.getLocForStartOfFile(file));
  }
  return facts;
}

site sources::site_of(clang::SourceLocation where) {
  if (where.isInvalid()) {
    return {};
  }
  const auto [file, offset] = manager_.getDecomposedLoc(manager_.getFileLoc(where));
  const file_facts& facts = facts_of(file);
  // Counting the lines of every system header would take as long as the checks do.
  const unsigned line = facts.is_users ? manager_.getLineNumber(file, offset) : 0;
  return {.file = facts.path, .line = static_cast<int>(line), .is_users = facts.is_users};
}

bool sources::is_toolchains(clang::SourceLocation where) {
  return where.isInvalid() ||
         facts_of(manager_.getFileID(manager_.getFileLoc(where))).is_toolchains;
}

chosen_by sources::choice_at(clang::SourceLocation where) const {
  where = manager_.getFileLoc(where);
  chosen_by choice =
      manager_.isWrittenInCommandLineFile(where) ? chosen_by::option : chosen_by::nothing;
  if (const auto found = closed_.find(manager_.getFileID(where)); found != closed_.end()) {
    for (const conditional& around : found->second) {
      if (around.range.getBegin() < where && where < around.range.getEnd()) {
        choice = std::max(choice, around.choice);
      }
    }
  }
  return choice;
}

named_constant* sources::macro_of(clang::SourceLocation literal) {
  const auto found = number_macros_.find(manager_.getSpellingLoc(literal));
  if (found == number_macros_.end()) {
    return nullptr;
  }
  number_macro& macro = found->second;
  if (macro.constant == nullptr) {
    macro.constant = &out_.constants.emplace_back(named_constant{
        .name = macro.name->getName().str(),
        .defined = site_of(macro.defined),
        .choice = std::max(choice_at(macro.defined), choice_of_macro(macro.name->getName())),
        .hint = hint_of(macro.name->getName())});
  }
  return macro.constant;
}

std::string_view sources::word_at(clang::SourceLocation where) {
  llvm::SmallString<64> buffer;
  return out_.keep(preprocessor_.getSpelling(manager_.getFileLoc(where), buffer));
}

// Builds often name ROCm's headers with -I, which does not make them system headers.
void sources::FileChanged(clang::SourceLocation where, FileChangeReason reason,
                          clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID /*left*/) {
  constexpr llvm::StringRef landmark = "hip/hip_common.h";
  if (reason == EnterFile && manager_.getFilename(where).ends_with(landmark)) {
    const std::string path = path_of(manager_.getFileID(where));
    toolchain_folders_.push_back(path.substr(0, path.size() - landmark.size()));
  }
}

void sources::MacroDefined(const clang::Token& name, const clang::MacroDirective* directive) {
  if (!open_.empty() && open_.back().choice >= chosen_by::target) {
    chosen_macros_[name.getIdentifierInfo()] = chosen_by::target;
  }
  const auto is_number = [](const clang::Token& token) {
    return token.is(clang::tok::numeric_constant);
  };
  const auto is_plain = [&](const clang::Token& token) {
    return is_number(token) || token.getIdentifierInfo() != nullptr ||
           token.isOneOf(clang::tok::l_paren, clang::tok::r_paren);
  };
  const llvm::ArrayRef<clang::Token> body = directive->getMacroInfo()->tokens();
  if (directive->getMacroInfo()->getNumParams() == 0 && llvm::count_if(body, is_number) == 1 &&
      llvm::all_of(body, is_plain)) {
    number_macros_.try_emplace(
        llvm::find_if(body, is_number)->getLocation(),
        number_macro{.name = name.getIdentifierInfo(), .defined = name.getLocation()});
  }
}

void sources::note_test(const clang::Token& name) {
  tested_ = std::max({tested_, choice_of_macro(name.getIdentifierInfo()->getName()),
                      chosen_macros_.lookup(name.getIdentifierInfo())});
}

void sources::MacroExpands(const clang::Token& name, const clang::MacroDefinition& /*definition*/,
                           clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) {
  if (preprocessor_.isParsingIfOrElifDirective()) {
    note_test(name);
  }
}

void sources::Defined(const clang::Token& name, const clang::MacroDefinition& /*definition*/,
                      clang::SourceRange /*range*/) {
  note_test(name);
}

void sources::If(clang::SourceLocation where, clang::SourceRange /*condition*/,
                 ConditionValueKind /*result*/) {
  open_.push_back({.range = where, .choice = std::max(tested_, chosen_by::option)});
  tested_ = chosen_by::nothing;
}

void sources::Ifdef(clang::SourceLocation where, const clang::Token& name,
                    const clang::MacroDefinition& /*definition*/) {
  note_test(name);
  If(where, {}, CVK_NotEvaluated);
}

// An include guard, or a default for a macro, chooses nothing.
void sources::Ifndef(clang::SourceLocation where, const clang::Token& name,
                     const clang::MacroDefinition& definition) {
  Ifdef(where, name, definition);
  if (!definition && open_.back().choice == chosen_by::option) {
    open_.back().choice = chosen_by::nothing;
  }
}

void sources::Elif(clang::SourceLocation /*where*/, clang::SourceRange /*condition*/,
                   ConditionValueKind /*result*/, clang::SourceLocation /*start*/) {
  if (!open_.empty()) {
    open_.back().choice = std::max({open_.back().choice, tested_, chosen_by::option});
  }
  tested_ = chosen_by::nothing;
}

/// Other passes may define what this one skipped, so a test of any such macro tests the target.
void sources::note_macros_in(clang::SourceRange range) {
  const auto [file, start] = manager_.getDecomposedLoc(range.getBegin());
  const llvm::StringRef text = manager_.getBufferData(file);
  clang::Lexer lexer(manager_.getLocForStartOfFile(file), preprocessor_.getLangOpts(), text.begin(),
                     text.begin() + start, text.end());
  bool follows_define = false;
  for (clang::Token token{};
       !lexer.LexFromRawLexer(token) && token.getLocation() < range.getEnd();) {
    const llvm::StringRef word =
        token.is(clang::tok::raw_identifier) ? token.getRawIdentifier() : "";
    if (std::exchange(follows_define, word == "define") && !word.empty()) {
      chosen_macros_[preprocessor_.getIdentifierInfo(word)] = chosen_by::target;
    }
  }
}

void sources::Endif(clang::SourceLocation where, clang::SourceLocation /*start*/) {
  if (open_.empty()) {
    return;
  }
  conditional ended = open_.back();
  open_.pop_back();
  ended.range.setEnd(where);
  const bool is_a_choice =
      manager_.isInSystemHeader(where)
          ? ended.choice >= chosen_by::target
          : manager_.getSpellingLineNumber(where) <=
                manager_.getSpellingLineNumber(ended.range.getBegin()) + max_choice_lines;
  if (is_a_choice) {
    closed_[manager_.getFileID(where)].push_back(ended);
    if (ended.choice >= chosen_by::target) {
      note_macros_in(ended.range);
    }
  }
}

bool sources::HandleComment(clang::Preprocessor& /*preprocessor*/, clang::SourceRange range) {
  if (manager_.isInSystemHeader(range.getBegin())) {
    return false;
  }
  const char* start = manager_.getCharacterData(range.getBegin());
  const llvm::StringRef comment(start, manager_.getCharacterData(range.getEnd()) - start);
  if (auto kinds = silenced_kinds(comment)) {
    const auto [file, offset] = manager_.getDecomposedLoc(range.getBegin());
    const unsigned indent = manager_.getColumnNumber(file, offset) - 1;
    const bool is_alone = llvm::StringRef(start - indent, indent).trim().empty();
    const unsigned line = is_alone ? manager_.getSpellingLineNumber(range.getEnd()) + 1
                                   : manager_.getLineNumber(file, offset);
    out_.silencers.push_back(
        {.file = path_of(file), .line = static_cast<int>(line), .kinds = std::move(*kinds)});
  }
  return false;
}

}  // namespace warp::detail::scan
