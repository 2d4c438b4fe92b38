#pragma once

#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>

#include "scan/model/program.h"

namespace warp::detail::scan {

/// What the preprocessor knows and the AST has lost: whose file a place is in, which condition
/// chose a definition, which macro a number came from, and the comments that silence a line.
// NOLINTNEXTLINE(misc-multiple-inheritance): both are Clang's interfaces for listeners.
class sources : public clang::PPCallbacks, public clang::CommentHandler {
 public:
  sources(clang::Preprocessor& preprocessor, program& out);

  site site_of(clang::SourceLocation where);

  /// Whether it is in the headers of ROCm or of Clang itself.
  bool is_toolchains(clang::SourceLocation where);

  [[nodiscard]] chosen_by choice_at(clang::SourceLocation where) const;

  /// The macro whose whole value is this literal, if any.
  named_constant* macro_of(clang::SourceLocation literal);

  /// The word that the user wrote there.
  std::string_view word_at(clang::SourceLocation where);

  void FileChanged(clang::SourceLocation where, FileChangeReason reason,
                   clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID /*left*/) override;
  void MacroDefined(const clang::Token& name, const clang::MacroDirective* directive) override;
  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& /*definition*/,
                    clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override;
  void Defined(const clang::Token& name, const clang::MacroDefinition& /*definition*/,
               clang::SourceRange /*range*/) override;
  void If(clang::SourceLocation where, clang::SourceRange /*condition*/,
          ConditionValueKind /*result*/) override;
  void Ifdef(clang::SourceLocation where, const clang::Token& name,
             const clang::MacroDefinition& /*definition*/) override;
  void Ifndef(clang::SourceLocation where, const clang::Token& name,
              const clang::MacroDefinition& /*definition*/) override;
  void Elif(clang::SourceLocation /*where*/, clang::SourceRange /*condition*/,
            ConditionValueKind /*result*/, clang::SourceLocation /*start*/) override;
  void Endif(clang::SourceLocation where, clang::SourceLocation /*start*/) override;
  bool HandleComment(clang::Preprocessor& /*preprocessor*/, clang::SourceRange range) override;

 private:
  struct file_facts {
    std::string_view path;
    bool is_users = false;
    bool is_toolchains = false;
  };

  /// From #if to #endif.
  struct conditional {
    clang::SourceRange range;
    chosen_by choice;
  };

  struct number_macro {
    const clang::IdentifierInfo* name;
    clang::SourceLocation defined;
    named_constant* constant = nullptr;
  };

  [[nodiscard]] std::string path_of(clang::FileID file) const;
  const file_facts& facts_of(clang::FileID file);
  void note_test(const clang::Token& name);
  void note_macros_in(clang::SourceRange range);

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& manager_;
  program& out_;
  std::vector<std::string> toolchain_folders_;
  llvm::DenseMap<clang::FileID, file_facts> files_;
  chosen_by tested_ = chosen_by::nothing;  ///< By the condition that is being read.
  std::vector<conditional> open_;
  llvm::DenseMap<clang::FileID, std::vector<conditional>> closed_;
  llvm::DenseMap<const clang::IdentifierInfo*, chosen_by> chosen_macros_;
  llvm::DenseMap<clang::SourceLocation, number_macro> number_macros_;
};

}  // namespace warp::detail::scan
