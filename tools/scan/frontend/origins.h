#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

#include "scan/frontend/sources.h"

namespace warp::detail::scan {

/// Clang's value for an integer expression, if it is a constant.
std::optional<std::int64_t> constant_value(const clang::Expr& expression,
                                           const clang::ASTContext& context);

/// Follows a constant through its aliases to the definition that gave it its value.
class origins {
 public:
  origins(const clang::ASTContext& context, sources& files, program& out)
      : context_(context), files_(files), out_(out) {}

  /// `leaf` is a literal, a name or a call, and `number` is its value.
  named_constant* of(const clang::Expr& leaf, std::int64_t number);

 private:
  named_constant* of_definition(const clang::NamedDecl& owner, const clang::Stmt& definition,
                                std::int64_t number);
  void gather(const clang::Stmt& statement, std::int64_t number, named_constant*& strongest,
              clang::SourceLocation& literal);

  const clang::ASTContext& context_;
  sources& files_;
  program& out_;
  std::map<std::pair<const clang::Decl*, std::int64_t>, named_constant*> known_;
};

}  // namespace warp::detail::scan
