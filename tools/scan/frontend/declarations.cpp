#include <llvm/Support/SaveAndRestore.h>

#include "scan/frontend/lowering.h"

namespace warp::detail::scan {
namespace {

std::string name_of(const clang::FunctionDecl& declaration) {
  std::string name;
  llvm::raw_string_ostream stream(name);
  clang::PrintingPolicy policy = declaration.getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  declaration.getNameForDiagnostic(stream, policy, /*Qualified=*/true);
  return name;
}

/// The width in an array length such as `threads / 64` or `threads >> 6`.
int width_dividing(const clang::Expr* length, const clang::ASTContext& context) {
  length = length == nullptr ? nullptr : length->IgnoreParenCasts();
  if (const auto* name = llvm::dyn_cast_or_null<clang::DeclRefExpr>(length)) {
    const auto* alias = llvm::dyn_cast<clang::VarDecl>(name->getDecl());
    return alias == nullptr ? 0 : width_dividing(alias->getAnyInitializer(), context);
  }
  const auto* division = llvm::dyn_cast_or_null<clang::BinaryOperator>(length);
  if (division == nullptr) {
    return 0;
  }
  const std::int64_t by = constant_value(*division->getRHS(), context).value_or(0);
  for (const int lanes : {narrow_wave, wide_wave}) {
    if ((division->getOpcode() == clang::BO_Div && by == lanes) ||
        (division->getOpcode() == clang::BO_Shr && std::cmp_equal(by, llvm::Log2_32(lanes)))) {
      return lanes;
    }
  }
  return 0;
}

}  // namespace

void lowering::run() {
  visit(*context_.getTranslationUnitDecl());
  while (!undefined_.empty()) {  // It grows meanwhile.
    const auto [definition, result] = undefined_.back();
    undefined_.pop_back();
    define(*definition, *result);
  }
}

void lowering::visit(const clang::Decl& declaration) {
  const bool is_scope =
      llvm::isa<clang::TranslationUnitDecl, clang::NamespaceDecl, clang::LinkageSpecDecl>(
          declaration);
  if (!is_scope && !files_.site_of(declaration.getLocation()).is_users) {
    return;
  }
  if (const auto* functions = llvm::dyn_cast<clang::FunctionTemplateDecl>(&declaration)) {
    for (const clang::FunctionDecl* instance : functions->specializations()) {
      visit(*instance);
    }
  } else if (const auto* classes = llvm::dyn_cast<clang::ClassTemplateDecl>(&declaration)) {
    if (classes->isThisDeclarationADefinition()) {
      for (const clang::CXXRecordDecl* instance : classes->specializations()) {
        visit(*instance);
      }
    }
  } else if (const auto* single = llvm::dyn_cast<clang::FunctionDecl>(&declaration)) {
    if (single->hasBody() && !single->isDependentContext() && !single->isImplicit()) {
      function_of(*single);
    }
  } else if (const auto* scope = llvm::dyn_cast<clang::DeclContext>(&declaration)) {
    for (const clang::Decl* inner : scope->decls()) {
      if (!scope->isDependentContext()) {
        visit(*inner);
      }
    }
  }
}

function& lowering::function_of(const clang::FunctionDecl& declaration) {
  function*& known = functions_[declaration.getCanonicalDecl()];
  if (known != nullptr) {
    return *known;
  }
  function& result = out_.functions.emplace_back();
  known = &result;

  const clang::FunctionDecl* definition = nullptr;
  const bool has_body = declaration.hasBody(definition) && !definition->isDependentContext();
  const clang::FunctionDecl& best = has_body ? *definition : *declaration.getMostRecentDecl();
  result.defined = files_.site_of(best.getLocation());
  result.is_kernel = best.hasAttr<clang::CUDAGlobalAttr>();
  result.is_for_device = result.is_kernel || best.hasAttr<clang::CUDADeviceAttr>();
  result.is_for_host = !result.is_for_device || best.hasAttr<clang::CUDAHostAttr>();
  result.is_exported = best.isExternallyVisible() && !best.isInlined() && !best.isMain() &&
                       best.getTemplateSpecializationKind() != clang::TSK_ImplicitInstantiation;
  result.name = result.is_kernel || (result.defined.is_users && result.is_for_host)
                    ? name_of(best)
                    : best.getNameAsString();
  if (result.is_kernel) {
    describe_kernel(best, result);
  }

  // Other libraries wrap shuffles too, and a build may include those as system headers.
  const bool is_wrapper = result.is_for_device && !result.is_kernel && !best.isConstexpr() &&
                          !files_.is_toolchains(best.getLocation());
  if (has_body && (result.defined.is_users || is_wrapper) &&
      (result.is_for_host || !out_.target.empty())) {
    undefined_.emplace_back(definition, &result);
  }
  return result;
}

void lowering::describe_kernel(const clang::FunctionDecl& declaration, function& kernel) {
  kernel.pattern = declaration.getQualifiedNameAsString();
  if (const clang::TemplateArgumentList* list = declaration.getTemplateSpecializationArgs()) {
    llvm::raw_string_ostream pattern(kernel.pattern);
    for (const auto [parameter, given] :
         llvm::zip(declaration.getPrimaryTemplate()->getTemplateParameters()->asArray(),
                   list->asArray())) {
      pattern << ',';
      if (given.getKind() != clang::TemplateArgument::Integral) {
        given.print(context_.getPrintingPolicy(), pattern, /*IncludeType=*/false);
      } else if (hint_of(parameter->getName()) != name_hint::something_else) {
        kernel.width_arguments.push_back(given.getAsIntegral().extOrTrunc(64).getSExtValue());
      }
    }
  }
  if (const auto* bounds = declaration.getAttr<clang::AMDGPUFlatWorkGroupSizeAttr>()) {
    const llvm::SaveAndRestore<function*> inside(current_, &kernel);
    kernel.launch_bound = lower(bounds->getMax());
  }
}

void lowering::define(const clang::FunctionDecl& definition, function& result) {
  definition_ = &definition;
  current_ = &result;
  changed_.clear();

  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&definition);
  if (method != nullptr && method->isImplicitObjectMemberFunction()) {
    // In a lambda, `this` is still the enclosing object.
    result.parameters.push_back(method->getParent()->isLambda() ? new_variable()
                                                                : this_of(definition));
  }
  for (const clang::ParmVarDecl* parameter : definition.parameters()) {
    result.parameters.push_back(variable_of(*parameter));
  }

  const location where = definition.getLocation();
  nodes steps;
  if (const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&definition)) {
    const node* object =
        &make(form::element, where, {&make_number(this_of(definition), where, form::variable)});
    for (const clang::CXXCtorInitializer* initializer : constructor->inits()) {
      const node* part = object;
      if (const clang::FieldDecl* field = initializer->getAnyMember()) {
        node& member = make(form::member, where, {object});
        member.name = out_.keep(field->getName());
        part = &member;
      }
      steps.push_back(make_assignment(where, part, operand(*initializer->getInit())));
    }
  }
  steps.push_back(lower(definition.getBody()));
  result.body = &make(form::sequence, where, steps);
}

int lowering::new_variable() {
  out_.variables.emplace_back();
  return static_cast<int>(out_.variables.size()) - 1;
}

int lowering::this_of(const clang::DeclContext& scope) {
  const clang::Decl* method = clang::Decl::castFromDeclContext(&scope)->getNonClosureContext();
  const auto [entry, is_new] = variables_.try_emplace(method);
  if (is_new) {
    entry->second = new_variable();
  }
  return entry->second;
}

int lowering::variable_of(const clang::ValueDecl& declaration) {
  const auto [entry, is_new] = variables_.try_emplace(declaration.getCanonicalDecl());
  if (!is_new) {
    return entry->second;
  }
  const int index = entry->second = new_variable();
  variable& made = out_.variables[index];
  made.name = out_.keep(declaration.getName());
  made.defined = files_.site_of(declaration.getLocation());
  made.is_shared = declaration.hasAttr<clang::CUDASharedAttr>();
  if (const auto* object = llvm::dyn_cast<clang::VarDecl>(&declaration)) {
    made.is_lasting = object->hasGlobalStorage() && !object->getType().isConstant(context_);
    if (const auto* unsized = context_.getAsIncompleteArrayType(object->getType());
        made.is_shared && unsized != nullptr) {
      made.element_bytes = bytes_of(unsized->getElementType());
    } else if (made.is_shared && object->getTypeSourceInfo() != nullptr) {
      const clang::TypeLoc written = object->getTypeSourceInfo()->getTypeLoc().getUnqualifiedLoc();
      if (const auto array = written.getAsAdjusted<clang::ArrayTypeLoc>()) {
        made.divided_by = width_dividing(array.getSizeExpr(), context_);
      }
    }
  }
  return index;
}

}  // namespace warp::detail::scan
