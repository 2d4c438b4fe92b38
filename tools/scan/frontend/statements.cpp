#include <llvm/Support/SaveAndRestore.h>

#include "scan/frontend/lowering.h"

namespace warp::detail::scan {

const node* lowering::lower(const clang::Stmt* statement) {
  if (statement == nullptr) {
    return &make(form::sequence, location());
  }
  if (const auto* expression = llvm::dyn_cast<clang::Expr>(statement)) {
    return lower_expression(*expression);
  }
  const location where = statement->getBeginLoc();
  if (const auto* group = llvm::dyn_cast<clang::DeclStmt>(statement)) {
    nodes steps;
    for (const clang::Decl* declaration : group->decls()) {
      steps.push_back(lower_declaration(*declaration));
    }
    return &make(form::sequence, where, steps);
  }
  if (const auto* branch = llvm::dyn_cast<clang::IfStmt>(statement)) {
    return &make(
        form::sequence, where,
        {lower(branch->getInit()), lower(branch->getConditionVariableDeclStmt()),
         &make(form::choose, where,
               {lower(branch->getCond()), lower(branch->getThen()), lower(branch->getElse())})});
  }
  if (const auto* loop = llvm::dyn_cast<clang::ForStmt>(statement)) {
    return &make(form::sequence, where,
                 {lower(loop->getInit()),
                  lower_loop(where, loop->getCond(), loop->getBody(), loop->getInc())});
  }
  if (const auto* loop = llvm::dyn_cast<clang::WhileStmt>(statement)) {
    return lower_loop(where, loop->getCond(), loop->getBody(), nullptr);
  }
  if (const auto* loop = llvm::dyn_cast<clang::DoStmt>(statement)) {
    if (constant_value(*loop->getCond(), context_) == 0) {
      return &make(form::scope, where, {lower(loop->getBody())});
    }
    node& repeated = make(form::sequence, where);
    const node* rest = lower_loop(where, loop->getCond(), loop->getBody(), nullptr);
    repeated.parts = {&make(form::scope, where, {rest->parts[1]}), rest};
    return &repeated;
  }
  if (const auto* loop = llvm::dyn_cast<clang::CXXForRangeStmt>(statement)) {
    return &make(
        form::sequence, where,
        {lower(loop->getInit()), lower(loop->getRangeStmt()), lower(loop->getBeginStmt()),
         lower(loop->getLoopVarStmt()), lower_loop(where, nullptr, loop->getBody(), nullptr)});
  }
  if (const auto* choice = llvm::dyn_cast<clang::SwitchStmt>(statement)) {
    return lower_switch(*choice);
  }
  if (const auto* exit = llvm::dyn_cast<clang::ReturnStmt>(statement)) {
    const clang::Expr* result = exit->getRetValue();
    return &make(form::leave, where,
                 {result == nullptr ? lower(nullptr) : lower_chosen(*result, where, "return")});
  }
  if (llvm::isa<clang::BreakStmt, clang::ContinueStmt>(statement)) {
    return &make(form::skip, where);
  }
  if (const auto* assembly = llvm::dyn_cast<clang::AsmStmt>(statement)) {
    return lower_assembly(*assembly);
  }
  if (const auto* handler = llvm::dyn_cast<clang::CXXCatchStmt>(statement)) {
    return &make(form::choose, where,
                 {&make(form::unknown, where), lower(handler->getHandlerBlock()), lower(nullptr)});
  }
  nodes steps;
  for (const clang::Stmt* child : statement->children()) {
    steps.push_back(lower(child));
  }
  return &make(form::sequence, where, steps);
}

/// Under `#if`, each pass may read another line, so the line cannot be what pairs them.
const node* lowering::lower_chosen(const clang::Expr& expression, location where,
                                   llvm::StringRef role) {
  const bool is_chosen = current_->is_for_host && files_.choice_at(where) != chosen_by::nothing;
  const llvm::SaveAndRestore<std::string> inside(role_, is_chosen ? role.str() : role_);
  return operand(expression);
}

const node* lowering::lower_declaration(const clang::Decl& declaration) {
  const auto* object = llvm::dyn_cast<clang::VarDecl>(&declaration);
  if (object == nullptr) {
    visit(declaration);
    return lower(nullptr);
  }
  node& declared = make_number(variable_of(*object), object->getLocation(), form::declare);
  if (object->hasInit() && !object->hasAttr<clang::CUDASharedAttr>()) {
    declared.parts = {lower_chosen(*object->getInit(), object->getLocation(), object->getName())};
  }
  declared.name = out_.variables[declared.number].name;
  if (current_->is_for_host) {
    out_.host_variables.try_emplace(key_of_variable(object->getName()), &declared);
  }
  return &declared;
}

const node* lowering::lower_loop(location where, const clang::Stmt* condition,
                                 const clang::Stmt* body, const clang::Expr* step) {
  const auto first_change = static_cast<std::ptrdiff_t>(changed_.size());
  node& loop = make(form::loop, where);
  loop.parts = {condition == nullptr ? &make(form::unknown, where) : lower(condition), lower(body)};
  loop.changes.assign(changed_.begin() + first_change, changed_.end());

  const auto* increment = llvm::dyn_cast_or_null<clang::UnaryOperator>(step);
  loop.parts.push_back(increment != nullptr && increment->isIncrementDecrementOp()
                           ? lower_increment(*increment)
                           : lower(step));
  return &loop;
}

const node* lowering::lower_switch(const clang::SwitchStmt& choice) {
  const location where = choice.getBeginLoc();
  node& selector = make_number(new_variable(), where, form::declare);
  const node* start = lower(choice.getInit());
  selector.parts = {lower(choice.getCond())};

  nodes steps;
  std::vector<std::pair<const clang::SwitchCase*, std::ptrdiff_t>> labels;
  const auto* block = llvm::dyn_cast<clang::CompoundStmt>(choice.getBody());
  std::vector<const clang::Stmt*> statements{choice.getBody()};
  if (block != nullptr) {
    statements.assign(block->body_begin(), block->body_end());
  }
  for (const clang::Stmt* statement : statements) {
    while (const auto* label = llvm::dyn_cast<clang::SwitchCase>(statement)) {
      labels.emplace_back(label, steps.size());
      statement = label->getSubStmt();
    }
    steps.push_back(lower(statement));
  }

  // Labels that share a statement share one arm, so that it is followed once.
  const node* otherwise = lower(nullptr);
  std::map<std::ptrdiff_t, const node*> conditions;
  const auto from = [&](std::ptrdiff_t first) {
    return &make(form::sequence, where, nodes(steps.begin() + first, steps.end()));
  };
  for (const auto& [label, first] : labels) {
    const auto* numbered = llvm::dyn_cast<clang::CaseStmt>(label);
    if (numbered == nullptr) {
      otherwise = from(first);
      continue;
    }
    const node* matches =
        numbered->caseStmtIsGNURange()
            ? &make(form::unknown, where)
            : &make_arithmetic(operation::equal, *numbered->getLHS(),
                               &make_number(selector.number, where, form::variable),
                               lower(numbered->getLHS()));
    const node*& any = conditions[first];
    any = any == nullptr ? matches
                         : &make(form::choose, where, {any, &make_number(1, where), matches});
  }
  for (const auto& [first, condition] : conditions) {
    otherwise = &make(form::choose, where, {condition, from(first), otherwise});
  }
  return &make(form::sequence, where, {start, &selector, &make(form::scope, where, {otherwise})});
}

const node* lowering::lower_assembly(const clang::AsmStmt& assembly) {
  const location where = assembly.getBeginLoc();
  const node* none = &make(form::unknown, where);
  node& exchange = make(form::wave, where, nodes(wave_parts, none));
  exchange.exchanges = wave_operation::unknown_exchange;
  for (const clang::Expr* output : assembly.outputs()) {
    exchange.parts.push_back(operand(*output));
  }
  return &exchange;
}

}  // namespace warp::detail::scan
