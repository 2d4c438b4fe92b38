#include <llvm/Support/SaveAndRestore.h>

#include "scan/frontend/lowering.h"
#include "scan/model/names.h"

namespace warp::detail::scan {
namespace {

std::optional<operation> operation_of(clang::BinaryOperatorKind kind) {
  static const std::map<clang::BinaryOperatorKind, operation> operations{
      {clang::BO_Add, operation::add},         {clang::BO_Sub, operation::subtract},
      {clang::BO_Mul, operation::multiply},    {clang::BO_Div, operation::divide},
      {clang::BO_Rem, operation::remainder},   {clang::BO_Shl, operation::shift_left},
      {clang::BO_Shr, operation::shift_right}, {clang::BO_And, operation::bit_and},
      {clang::BO_Or, operation::bit_or},       {clang::BO_Xor, operation::bit_xor},
      {clang::BO_LT, operation::less},         {clang::BO_GT, operation::less},
      {clang::BO_LE, operation::less_equal},   {clang::BO_GE, operation::less_equal},
      {clang::BO_EQ, operation::equal},        {clang::BO_NE, operation::not_equal}};
  const auto found = operations.find(kind);
  return found == operations.end() ? std::nullopt : std::optional(found->second);
}

/// What the expression only wraps, if it adds nothing.
const clang::Expr* wrapped_by(const clang::Expr& expression) {
  if (const auto* given = llvm::dyn_cast<clang::CXXDefaultArgExpr>(&expression)) {
    return given->getExpr();
  }
  if (const auto* given = llvm::dyn_cast<clang::CXXDefaultInitExpr>(&expression)) {
    return given->getExpr();
  }
  if (const auto* property = llvm::dyn_cast<clang::PseudoObjectExpr>(&expression)) {
    return property->getSyntacticForm();
  }
  if (llvm::isa<clang::ParenExpr, clang::FullExpr, clang::CXXBindTemporaryExpr,
                clang::CXXRewrittenBinaryOperator>(expression)) {
    return llvm::cast<clang::Expr>(*expression.child_begin());
  }
  return nullptr;
}

bool names_wave_size(const clang::NamedDecl& named) {
  return named.getIdentifier() != nullptr && named.getName().contains_insensitive("wa") &&
         hint_of(named.getName()) == name_hint::wave_size;
}

bool is_dim3(clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && record->getName() == "dim3";
}

}  // namespace

node& lowering::make(form is, location where, nodes parts) {
  return out_.nodes.emplace_back(
      node{.is = is, .at = files_.site_of(where), .parts = std::move(parts)});
}

node& lowering::make(form is, const clang::Expr& expression, nodes parts) {
  node& made = make(is, expression.getExprLoc(), std::move(parts));
  made.type = type_of(expression.getType());
  return made;
}

node& lowering::make_number(std::int64_t number, location where, form is) {
  node& made = make(is, where);
  made.number = number;
  return made;
}

node& lowering::make_arithmetic(operation what, const clang::Expr& expression, const node* left,
                                const node* right) {
  node& made = make(form::arithmetic, expression, {left, right});
  made.computes = what;
  return made;
}

const node* lowering::make_assignment(location where, const node* object, const node* assigned) {
  note_change(*object);
  return &make(form::assign, where, {object, assigned});
}

const node* lowering::make_width(const clang::Expr& expression) {
  node& width = make(form::width, expression);
  width.number = out_.lanes;
  note_host_read(width, expression.getExprLoc());
  return &width;
}

const node* lowering::make_dimensions(location where, const nodes& sizes) {
  node& made = make(form::aggregate, where);
  for (const auto [name, size] : llvm::zip(axis_names, sizes)) {
    node& field = make(form::field, where, {size});
    field.name = name;
    made.parts.push_back(&field);
  }
  return &made;
}

integer_type lowering::type_of(clang::QualType type) const {
  if (type.isNull() || type->isDependentType() || !type->isIntegralOrEnumerationType() ||
      context_.getIntWidth(type) > 64) {
    return {};
  }
  return {.bits = static_cast<std::uint8_t>(context_.getIntWidth(type)),
          .is_signed = type->isSignedIntegerOrEnumerationType()};
}

int lowering::bytes_of(clang::QualType type) const {
  return type.isNull() || type->isIncompleteType() || type->isDependentType() ||
                 type->isFunctionType() || !type->isConstantSizeType()
             ? 0
             : static_cast<int>(context_.getTypeSizeInChars(type).getQuantity());
}

std::size_t lowering::key_of_variable(llvm::StringRef name) const {
  return llvm::hash_combine(current_->name, llvm::StringRef(current_->defined.file),
                            current_->defined.line, name);
}

void lowering::note_host_read(const node& read, location where) {
  if (current_->is_for_host && read.at.is_users) {
    const clang::SourceManager& manager = context_.getSourceManager();
    const unsigned offset = role_.empty() ? manager.getFileOffset(manager.getFileLoc(where)) : 0;
    out_.host_reads[llvm::hash_combine(current_->name, llvm::StringRef(read.at.file), offset, role_,
                                       read.is == form::function)]
        .push_back(&read);
  }
}

void lowering::note_change(const node& object) {
  if (object.is == form::variable) {
    changed_.push_back(static_cast<int>(object.number));
  } else if (object.is == form::member || object.is == form::address) {
    note_change(*object.parts[0]);
  }
}

const node* lowering::operand(const clang::Expr& expression) {
  const node* lowered = lower(&expression);
  return expression.isGLValue() && !expression.getType()->isFunctionType()
             ? &make(form::address, expression.getExprLoc(), {lowered})
             : lowered;
}

const node* lowering::argument(const clang::Expr& expression, bool may_be_size) {
  const clang::QualType type = expression.getType();
  node& passed = make(form::sequence, expression, {operand(expression)});
  passed.is_writable = expression.isGLValue()
                           ? !type.isConstQualified()
                           : type->isPointerType() && !type->getPointeeType().isConstQualified();
  passed.is_size = may_be_size && expression.isPRValue() && !type->isPointerType();
  if (passed.is_writable) {
    note_change(*passed.parts[0]);
  }
  return &passed;
}

const node* lowering::lower_expression(const clang::Expr& expression) {
  if (const auto* given = llvm::dyn_cast<clang::SubstNonTypeTemplateParmExpr>(&expression)) {
    // Instantiation has lost where the argument came from, so only the parameter's name is left.
    node& substituted = make(form::sequence, expression, {lower(given->getReplacement())});
    substituted.names_width = names_wave_size(*given->getParameter());
    return &substituted;
  }
  if (const clang::Expr* inner = wrapped_by(expression)) {
    return lower(inner);
  }
  const location where = expression.getExprLoc();
  if (const auto* cast = llvm::dyn_cast<clang::CastExpr>(&expression)) {
    return lower_cast(*cast);
  }
  if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(&expression)) {
    return lower_name(expression, *name->getDecl());
  }
  if (const auto* binary = llvm::dyn_cast<clang::BinaryOperator>(&expression)) {
    return lower_binary(*binary);
  }
  if (const auto* unary = llvm::dyn_cast<clang::UnaryOperator>(&expression)) {
    return lower_unary(*unary);
  }
  if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&expression)) {
    return lower_call(*call);
  }
  if (const auto* subscript = llvm::dyn_cast<clang::ArraySubscriptExpr>(&expression)) {
    const clang::Expr& base = *subscript->getBase();
    return &make(form::element, expression, {operand(base), lower(subscript->getIdx())});
  }
  if (const auto* access = llvm::dyn_cast<clang::MemberExpr>(&expression)) {
    const clang::ValueDecl& named = *access->getMemberDecl();
    if (!llvm::isa<clang::FieldDecl>(named)) {
      return lower_name(expression, named);
    }
    if (const node* known = expression.getType().isConstQualified() && !access->isArrow()
                                ? lower_constant(expression)
                                : nullptr) {
      return known;
    }
    if (named.getName() == "maxThreadsPerBlock" && files_.is_toolchains(named.getLocation())) {
      return &make(form::block_limit, expression);
    }
    const node* object = lower(access->getBase());
    node& member = make(form::member, expression,
                        {access->isArrow() ? &make(form::element, where, {object}) : object});
    member.name = out_.keep(named.getName());
    member.names_width = names_wave_size(named);
    return named.getType()->isReferenceType() ? &make(form::element, expression, {&member})
                                              : &member;
  }
  if (const auto* choice = llvm::dyn_cast<clang::ConditionalOperator>(&expression)) {
    const node* chosen = &make(form::choose, expression,
                               {lower(choice->getCond()), operand(*choice->getTrueExpr()),
                                operand(*choice->getFalseExpr())});
    if (!choice->isGLValue() || choice->getType()->isFunctionType()) {
      return chosen;
    }
    // Two addresses cannot be joined, but what they hold can.
    const auto held = [](const node* arm) {
      return arm->is == form::address ? arm->parts[0] : arm;
    };
    return &make(form::choose, expression,
                 {chosen->parts[0], held(chosen->parts[1]), held(chosen->parts[2])});
  }
  if (const auto* temporary = llvm::dyn_cast<clang::MaterializeTemporaryExpr>(&expression)) {
    return lower(temporary->getSubExpr());
  }
  if (const auto* construction = llvm::dyn_cast<clang::CXXConstructExpr>(&expression)) {
    return lower_construction(*construction);
  }
  if (const auto* list = llvm::dyn_cast<clang::InitListExpr>(&expression)) {
    return list->isSemanticForm() && list->isTransparent() ? lower(list->getInit(0))
                                                           : lower_list(*list, list->inits());
  }
  if (const auto* list = llvm::dyn_cast<clang::CXXStdInitializerListExpr>(&expression)) {
    return lower(list->getSubExpr());
  }
  if (const auto* property = llvm::dyn_cast<clang::MSPropertyRefExpr>(&expression)) {
    return lower_builtin_variable(*property);
  }
  if (const auto* lambda = llvm::dyn_cast<clang::LambdaExpr>(&expression)) {
    if (const clang::FunctionTemplateDecl* generic = lambda->getDependentCallOperator()) {
      visit(*generic);
    } else {
      current_->mentions.push_back(&function_of(*lambda->getCallOperator()));
    }
    nodes steps;  // Plain captures are read from the variables themselves.
    for (const clang::LambdaCapture& capture : lambda->captures()) {
      if (lambda->isInitCapture(&capture)) {
        steps.push_back(lower_declaration(*capture.getCapturedVar()));
      }
    }
    return &make(form::unknown, where, steps);
  }
  if (llvm::isa<clang::CXXThisExpr>(expression) && definition_ != nullptr) {
    return &make_number(this_of(*definition_), where, form::variable);
  }
  if (const auto* array = llvm::dyn_cast<clang::CXXNewExpr>(&expression);
      array != nullptr && array->getArraySize().value_or(nullptr) != nullptr) {
    node& call = make(form::call, where,
                      {lower(nullptr), argument(*array->getArraySize().value_or(nullptr), true)});
    call.name = "new[]";
    return &call;
  }
  if (llvm::isa<clang::CXXThrowExpr>(expression)) {
    return &make(form::stop, where);
  }
  if (const auto* block = llvm::dyn_cast<clang::StmtExpr>(&expression)) {
    return lower(block->getSubStmt());
  }
  if (const node* known = lower_constant(expression)) {
    return known;
  }
  node& other = make(form::unknown, expression);
  for (const clang::Stmt* child : expression.children()) {
    other.parts.push_back(lower(child));
  }
  return &other;
}

/// A function such as `int warp_size() { return 64; }` is a constant in all but name.
std::optional<std::int64_t> lowering::width_returned_by(const clang::CallExpr& call) {
  const clang::FunctionDecl* callee = call.getDirectCallee();
  const auto* body =
      llvm::dyn_cast_or_null<clang::CompoundStmt>(callee == nullptr ? nullptr : callee->getBody());
  const auto* only = llvm::dyn_cast_or_null<clang::ReturnStmt>(
      body == nullptr || body->size() != 1 ? nullptr : body->body_front());
  if (only == nullptr || only->getRetValue() == nullptr || call.getNumArgs() != 0 ||
      !files_.site_of(only->getBeginLoc()).is_users ||
      hint_of(callee->getNameAsString()) < name_hint::width) {
    return std::nullopt;
  }
  const std::optional<std::int64_t> number = constant_value(*only->getRetValue(), context_);
  return number == wide_wave || files_.choice_at(only->getBeginLoc()) >= chosen_by::target
             ? number
             : std::nullopt;
}

const node* lowering::lower_constant(const clang::Expr& leaf) {
  std::optional<std::int64_t> number = constant_value(leaf, context_);
  if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&leaf); call != nullptr && !number) {
    number = width_returned_by(*call);
  }
  if (!number) {
    return nullptr;
  }
  node& known = make(form::constant, leaf);
  known.number = *number;
  known.origin = origins_.of(leaf, *number);
  if (current_->is_for_host) {
    const auto* call = llvm::dyn_cast<clang::CallExpr>(&leaf);
    const location word = call == nullptr ? leaf.getExprLoc() : call->getCallee()->getExprLoc();
    known.name = word.isValid() ? files_.word_at(word) : "";
    note_host_read(known, leaf.getExprLoc());
  }
  return &known;
}

const node* lowering::lower_name(const clang::Expr& expression, const clang::ValueDecl& named) {
  if (const auto* callee = llvm::dyn_cast<clang::FunctionDecl>(&named)) {
    return lower_function(expression, *callee);
  }
  const auto* object = llvm::dyn_cast<clang::VarDecl>(&named);
  const bool is_global =
      object != nullptr && object->hasGlobalStorage() && !object->isStaticLocal();
  // Up to ROCm 6 it is a constant, and the host pass has one too.
  if (is_global && named.getName() == "warpSize" && files_.is_toolchains(named.getLocation()) &&
      !(out_.target.empty() && named.getType()->isIntegerType())) {
    return make_width(expression);
  }
  const bool is_fixed = object == nullptr || named.getType().isConstant(context_);
  // Host code follows its own locals, so that a finding names the first read and not each alias.
  const bool is_followed =
      object != nullptr && current_->is_for_host && object->getDeclContext() == definition_;
  if (const node* known = is_fixed && !is_followed ? lower_constant(expression) : nullptr) {
    return known;
  }
  if (clang::Expr::EvalResult pointer;
      is_fixed && named.getType()->isFunctionPointerType() && !expression.isValueDependent() &&
      expression.EvaluateAsRValue(pointer, context_) && pointer.Val.isLValue()) {
    const auto* target = pointer.Val.getLValueBase().dyn_cast<const clang::ValueDecl*>();
    if (llvm::isa_and_nonnull<clang::FunctionDecl>(target)) {
      return lower_name(expression, *target);
    }
  }
  if (is_global && current_->is_for_host && object->getAnyInitializer() != nullptr &&
      !named.getType()->isArrayType() && files_.site_of(named.getLocation()).is_users &&
      (is_fixed || named.getType()->isIntegerType()) && expanding_.insert(object).second) {
    const node* initial = lower(object->getAnyInitializer());
    expanding_.erase(object);
    node& read = make(is_fixed ? form::sequence : form::unknown, expression, {initial});
    read.names_width = names_wave_size(named);
    return &read;
  }
  node& read = make(form::variable, expression);
  read.number = variable_of(named);
  read.names_width = names_wave_size(named);
  return named.getType()->isReferenceType() ? &make(form::element, expression, {&read}) : &read;
}

const node* lowering::lower_function(const clang::Expr& expression,
                                     const clang::FunctionDecl& named) {
  node& reference = make(form::function, expression);
  reference.callee = &function_of(named);
  current_->mentions.push_back(reference.callee);
  if (const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(&expression)) {
    for (const clang::TemplateArgumentLoc& written : name->template_arguments()) {
      if (written.getArgument().getKind() == clang::TemplateArgument::Expression &&
          !written.getSourceExpression()->isInstantiationDependent()) {
        reference.parts.push_back(lower(written.getSourceExpression()));
      }
    }
  }
  if (reference.callee->defined.is_users && named.isTemplateInstantiation()) {
    reference.number = static_cast<std::int64_t>(llvm::hash_value(reference.callee->name));
    note_host_read(reference, expression.getExprLoc());
  }
  return &reference;
}

const node* lowering::lower_cast(const clang::CastExpr& cast) {
  const node* inner = lower(cast.getSubExpr());
  switch (cast.getCastKind()) {
    case clang::CK_ArrayToPointerDecay: {
      node& start = make(form::address, cast, {inner});
      const auto* array = context_.getAsConstantArrayType(cast.getSubExpr()->getType());
      start.number = array == nullptr ? -1 : array->getSize().getSExtValue();
      return &start;
    }
    case clang::CK_IntegralToBoolean:
      return inner->type.bits == 1 ? inner
                                   : &make_arithmetic(operation::not_equal, cast, inner,
                                                      &make_number(0, cast.getExprLoc()));
    case clang::CK_IntegralCast:
    case clang::CK_BitCast: {
      node& converted = make(form::convert, cast, {inner});
      converted.number = bytes_of(cast.getType()->getPointeeType());
      return &converted;
    }
    case clang::CK_FloatingToIntegral:
    case clang::CK_FloatingToBoolean:
    case clang::CK_PointerToBoolean:
    case clang::CK_PointerToIntegral:
    case clang::CK_LValueToRValueBitCast:
      return &make(form::unknown, cast, {inner});
    default:
      return inner;
  }
}

const node* lowering::lower_increment(const clang::UnaryOperator& unary) {
  const location where = unary.getExprLoc();
  const node* object = lower(unary.getSubExpr());
  return make_assignment(where, object,
                         &make_arithmetic(operation::add, unary, object,
                                          &make_number(unary.isIncrementOp() ? 1 : -1, where)));
}

const node* lowering::lower_unary(const clang::UnaryOperator& unary) {
  const location where = unary.getExprLoc();
  if (unary.isIncrementDecrementOp()) {
    const node* changed = lower_increment(unary);
    return unary.isPrefix() ? changed
                            : &make_arithmetic(operation::add, unary, changed,
                                               &make_number(unary.isIncrementOp() ? -1 : 1, where));
  }
  const clang::Expr& inner = *unary.getSubExpr();
  switch (unary.getOpcode()) {
    case clang::UO_AddrOf:
      return operand(inner);
    case clang::UO_Deref:
      return unary.getType()->isFunctionType() ? lower(&inner)
                                               : &make(form::element, unary, {lower(&inner)});
    case clang::UO_Minus:
      return &make_arithmetic(operation::subtract, unary, &make_number(0, where), lower(&inner));
    case clang::UO_Not:
      return &make_arithmetic(operation::bit_xor, unary, lower(&inner), &make_number(-1, where));
    case clang::UO_LNot:
      return &make(form::choose, unary,
                   {lower(&inner), &make_number(0, where), &make_number(1, where)});
    default:
      return lower(&inner);
  }
}

const node* lowering::lower_binary(const clang::BinaryOperator& binary) {
  const location where = binary.getExprLoc();
  const node* left = lower(binary.getLHS());
  if (binary.isAssignmentOp() && current_->is_for_host &&
      files_.choice_at(where) >= chosen_by::target) {
    const node* object = left->is == form::member ? left->parts[0] : left;
    if (object->is == form::variable) {
      ++out_.chosen_assignments[key_of_variable(out_.variables[object->number].name)];
    }
  }
  if (binary.getOpcode() == clang::BO_Assign) {
    const std::string_view role =
        left->is == form::variable ? out_.variables[left->number].name : left->name;
    return make_assignment(where, left, lower_chosen(*binary.getRHS(), where, role));
  }
  const node* right = lower(binary.getRHS());
  if (const auto* compound = llvm::dyn_cast<clang::CompoundAssignOperator>(&binary)) {
    node& result = make_arithmetic(
        operation_of(clang::BinaryOperator::getOpForCompoundAssignment(binary.getOpcode()))
            .value_or(operation::add),
        binary, left, right);
    result.type = type_of(compound->getComputationResultType());
    return make_assignment(
        where, left,
        result.type.bits == left->type.bits ? &result : &make(form::convert, binary, {&result}));
  }
  switch (binary.getOpcode()) {
    case clang::BO_Comma:
      return &make(form::sequence, binary, {left, right});
    case clang::BO_LAnd:
      return &make(form::choose, binary, {left, right, &make_number(0, where)});
    case clang::BO_LOr:
      return &make(form::choose, binary, {left, &make_number(1, where), right});
    case clang::BO_GT:
    case clang::BO_GE:
      std::swap(left, right);
      break;
    default:
      break;
  }
  if (binary.getOpcode() == clang::BO_Add && binary.getLHS()->getType()->isPointerType()) {
    return &make(form::offset, where, {left, right});
  }
  const std::optional<operation> what = operation_of(binary.getOpcode());
  return what ? &make_arithmetic(*what, binary, left, right)
              : &make(form::unknown, binary, {left, right});
}

const node* lowering::lower_launch(const clang::CUDAKernelCallExpr& launch) {
  const location where = launch.getBeginLoc();
  node& launched = make(form::launch, launch, {lower(launch.getCallee())});
  launched.at = files_.site_of(where);
  for (const clang::Expr* given : launch.getConfig()->arguments()) {
    launched.parts.push_back(lower_chosen(*given, where, "launch"));
  }
  for (const clang::Expr* given : launch.arguments()) {
    launched.parts.push_back(lower(given));
  }
  // A structure with a member for each lane has another layout in each pass.
  for (const clang::Expr* given : launch.arguments()) {
    const clang::CXXRecordDecl* record = given->getType()->getAsCXXRecordDecl();
    if (record != nullptr && record->getIdentifier() != nullptr) {
      node& size = make_number(bytes_of(given->getType()), given->getExprLoc());
      size.name = out_.keep("the size of " + record->getNameAsString());
      const llvm::SaveAndRestore<std::string> inside(role_, std::string(size.name));
      note_host_read(size, where);
      launched.parts.push_back(&size);
    }
  }
  return &launched;
}

const node* lowering::lower_call(const clang::CallExpr& call) {
  const location where = call.getExprLoc();
  if (const auto* launch = llvm::dyn_cast<clang::CUDAKernelCallExpr>(&call)) {
    return lower_launch(*launch);
  }

  const clang::FunctionDecl* callee = call.getDirectCallee();
  if (callee != nullptr) {
    if (const node* known =
            callee->isConstexpr() || width_returned_by(call) ? lower_constant(call) : nullptr) {
      return known;
    }
    if (const node* known = lower_library_call(call, *callee)) {
      return known;
    }
  }
  const auto* method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(callee);
  const auto* member_call = llvm::dyn_cast<clang::CXXMemberCallExpr>(&call);
  if (method != nullptr && member_call == nullptr && method->isTrivial() &&
      call.getNumArgs() == 2) {
    return make_assignment(where, lower(call.getArg(0)), lower(call.getArg(1)));
  }

  node& made = make(form::call, call);
  if (callee == nullptr) {
    made.parts.push_back(lower(call.getCallee()));
  } else {
    made.parts.push_back(lower_function(*call.getCallee()->IgnoreParenImpCasts(), *callee));
    made.name = function_of(*callee).name;
    made.names_width = names_wave_size(*callee);
  }
  if (member_call != nullptr && member_call->getImplicitObjectArgument() != nullptr) {
    made.parts.push_back(argument(*member_call->getImplicitObjectArgument(), false));
  }
  const bool takes_sizes =
      callee != nullptr && !callee->isVariadic() && !callee->isOverloadedOperator() &&
      made.name != "to_string" &&
      (!call.getType()->isArithmeticType() || call.getType()->isEnumeralType() ||
       (function_of(*callee).defined.is_users && !callee->hasBody()));
  for (const clang::Expr* given : call.arguments()) {
    made.parts.push_back(argument(*given, takes_sizes));
  }
  if (callee != nullptr && callee->isNoReturn()) {
    return &make(form::sequence, where, {&made, &make(form::stop, where)});
  }
  return call.isGLValue() ? &make(form::element, call, {&made}) : &made;
}

const node* lowering::lower_construction(const clang::CXXConstructExpr& construction) {
  const location where = construction.getExprLoc();
  const clang::CXXConstructorDecl& constructor = *construction.getConstructor();
  if (constructor.isCopyOrMoveConstructor()) {
    return lower(construction.getArg(0));
  }
  if (const node* known = lower_primitive_object(construction)) {
    return known;
  }
  nodes arguments;
  for (const clang::Expr* given : construction.arguments()) {
    arguments.push_back(argument(*given, true));
  }
  if (is_dim3(construction.getType())) {
    return make_dimensions(where, arguments);
  }
  const function& callee = function_of(constructor);
  current_->mentions.push_back(&callee);
  node& reference = make(form::function, where);
  reference.callee = &callee;
  const int object = new_variable();
  node& self = make(form::address, where, {&make_number(object, where, form::variable)});
  self.is_writable = true;
  node& call = make(form::call, where, {&reference, &self});
  call.name = callee.name;
  llvm::append_range(call.parts, arguments);
  return &make(form::sequence, where,
               {&make_number(object, where, form::declare), &call, self.parts[0]});
}

const node* lowering::lower_list(const clang::Expr& list, llvm::ArrayRef<clang::Expr*> entries) {
  const clang::CXXRecordDecl* record = list.getType()->getAsCXXRecordDecl();
  const bool has_fields = record != nullptr && !record->isUnion() && record->getNumBases() == 0;
  node& made = make(has_fields ? form::aggregate : form::any_of, list);
  for (const clang::Expr* entry : entries) {
    made.parts.push_back(entry == nullptr ? lower(nullptr) : operand(*entry));
  }
  if (has_fields) {
    made.parts.resize(std::min<std::size_t>(
        made.parts.size(), std::distance(record->field_begin(), record->field_end())));
    for (auto [declared, part] : llvm::zip(record->fields(), made.parts)) {
      node& field = make(form::field, list, {part});
      field.name = out_.keep(declared->getName());
      part = &field;
    }
  } else if (const auto* array = llvm::dyn_cast<clang::InitListExpr>(&list);
             array != nullptr && array->hasArrayFiller()) {
    made.parts.push_back(lower(array->getArrayFiller()));
  }
  return &made;
}

}  // namespace warp::detail::scan
