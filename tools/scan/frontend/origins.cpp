#include "scan/frontend/origins.h"

namespace warp::detail::scan {

std::optional<std::int64_t> constant_value(const clang::Expr& expression,
                                           const clang::ASTContext& context) {
  clang::Expr::EvalResult result;
  if (expression.isValueDependent() || expression.getType().isNull() ||
      !expression.getType()->isIntegralOrEnumerationType() ||
      !expression.EvaluateAsInt(result, context)) {
    return std::nullopt;
  }
  return result.Val.getInt().extOrTrunc(64).getSExtValue();
}

named_constant* origins::of(const clang::Expr& leaf, std::int64_t number) {
  if (llvm::isa<clang::IntegerLiteral>(leaf)) {
    named_constant* macro = files_.macro_of(leaf.getBeginLoc());
    if (macro != nullptr) {
      macro->number = number;
    }
    return macro;
  }
  const clang::Decl* named = nullptr;
  if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&leaf)) {
    named = call->getDirectCallee();
  } else if (llvm::isa<clang::DeclRefExpr, clang::MemberExpr>(leaf)) {
    named = leaf.getReferencedDeclOfCallee();
  }
  const clang::Stmt* definition = nullptr;
  if (const auto* object = llvm::dyn_cast_or_null<clang::VarDecl>(named)) {
    definition = object->getAnyInitializer();
  } else if (const auto* entry = llvm::dyn_cast_or_null<clang::EnumConstantDecl>(named)) {
    definition = entry->getInitExpr();
  } else if (const auto* callee = llvm::dyn_cast_or_null<clang::FunctionDecl>(named)) {
    definition = callee->getBody();
  }
  return definition == nullptr
             ? nullptr
             : of_definition(*llvm::cast<clang::NamedDecl>(named), *definition, number);
}

/// Finds the most strongly chosen constant that `statement` reads, and any literal of its value.
void origins::gather(const clang::Stmt& statement, std::int64_t number, named_constant*& strongest,
                     clang::SourceLocation& literal) {
  if (llvm::isa<clang::SubstNonTypeTemplateParmExpr>(statement)) {
    return;
  }
  if (llvm::isa<clang::IntegerLiteral, clang::DeclRefExpr, clang::MemberExpr, clang::CallExpr>(
          statement)) {
    const auto& leaf = llvm::cast<clang::Expr>(statement);
    if (const std::optional<std::int64_t> read = constant_value(leaf, context_)) {
      named_constant* found = of(leaf, *read);
      if (found == nullptr && *read == number && llvm::isa<clang::IntegerLiteral>(leaf)) {
        literal = leaf.getBeginLoc();
      } else if (found != nullptr &&
                 (found->choice != chosen_by::nothing || *read == number ||
                  found->hint == name_hint::wave_size) &&
                 (strongest == nullptr || found->choice > strongest->choice)) {
        strongest = found;
      }
    }
  }
  for (const clang::Stmt* child : statement.children()) {
    if (child != nullptr) {
      gather(*child, number, strongest, literal);
    }
  }
}

named_constant* origins::of_definition(const clang::NamedDecl& owner, const clang::Stmt& definition,
                                       std::int64_t number) {
  const auto [entry, is_new] = known_.try_emplace({&owner, number}, nullptr);
  if (!is_new) {
    return entry->second;
  }
  named_constant* read = nullptr;
  clang::SourceLocation literal;
  gather(definition, number, read, literal);

  const clang::SourceLocation where = literal.isValid() ? literal : owner.getLocation();
  const chosen_by choice = files_.choice_at(where);
  const chosen_by inherited = read == nullptr ? chosen_by::nothing : read->choice;
  const bool is_derived = read != nullptr && (read->number == number || is_width(read->number));
  if (is_derived && (inherited >= choice || literal.isInvalid())) {
    if (read->number == number && read->hint == name_hint::none) {
      read->hint = std::max(read->hint, hint_of(owner.getNameAsString()));
    }
    return entry->second = read;
  }
  return entry->second =
             &out_.constants.emplace_back(named_constant{.name = owner.getNameAsString(),
                                                         .defined = files_.site_of(where),
                                                         .number = number,
                                                         .choice = std::max(choice, inherited),
                                                         .hint = hint_of(owner.getNameAsString())});
}

}  // namespace warp::detail::scan
