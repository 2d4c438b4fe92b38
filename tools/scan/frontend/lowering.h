#pragma once

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/StmtCXX.h>

#include "scan/frontend/origins.h"

namespace warp::detail::scan {

/// Turns Clang's AST into a program. Its parts are in declarations.cpp, statements.cpp,
/// expressions.cpp and library.cpp.
class lowering {
 public:
  lowering(const clang::ASTContext& context, sources& files, program& out)
      : context_(context), files_(files), origins_(context, files, out), out_(out) {}

  void run();

 private:
  using nodes = std::vector<const node*>;
  using location = clang::SourceLocation;

  /// A call to a function of HIP, hipCUB, rocPRIM, Clang or the C++ library.
  struct library_call {
    const clang::CallExpr& call;
    const clang::FunctionDecl& callee;
    llvm::StringRef name;
    llvm::StringRef home;  ///< Its outermost namespace.
    const clang::Expr* object;
  };

  void visit(const clang::Decl& declaration);
  function& function_of(const clang::FunctionDecl& declaration);
  void describe_kernel(const clang::FunctionDecl& declaration, function& kernel);
  void define(const clang::FunctionDecl& definition, function& result);
  int variable_of(const clang::ValueDecl& declaration);
  int this_of(const clang::DeclContext& scope);
  int new_variable();

  const node* lower(const clang::Stmt* statement);
  const node* lower_declaration(const clang::Decl& declaration);
  const node* lower_loop(location where, const clang::Stmt* condition, const clang::Stmt* body,
                         const clang::Expr* step);
  const node* lower_switch(const clang::SwitchStmt& choice);
  const node* lower_assembly(const clang::AsmStmt& assembly);
  const node* lower_chosen(const clang::Expr& expression, location where, llvm::StringRef role);

  const node* lower_expression(const clang::Expr& expression);
  std::optional<std::int64_t> width_returned_by(const clang::CallExpr& call);
  const node* lower_constant(const clang::Expr& leaf);
  const node* lower_name(const clang::Expr& expression, const clang::ValueDecl& named);
  const node* lower_function(const clang::Expr& expression, const clang::FunctionDecl& named);
  const node* lower_cast(const clang::CastExpr& cast);
  const node* lower_unary(const clang::UnaryOperator& unary);
  const node* lower_binary(const clang::BinaryOperator& binary);
  const node* lower_launch(const clang::CUDAKernelCallExpr& launch);
  const node* lower_call(const clang::CallExpr& call);
  const node* lower_construction(const clang::CXXConstructExpr& construction);
  const node* lower_list(const clang::Expr& list, llvm::ArrayRef<clang::Expr*> entries);
  const node* lower_increment(const clang::UnaryOperator& unary);
  /// A value, or an address where the expression binds to a reference.
  const node* operand(const clang::Expr& expression);
  const node* argument(const clang::Expr& expression, bool may_be_size);

  const node* lower_builtin_variable(const clang::MSPropertyRefExpr& property);
  const node* lower_library_call(const clang::CallExpr& call, const clang::FunctionDecl& callee);
  const node* lower_hip_wave_call(const library_call& site);
  const node* lower_primitive_object(const clang::CXXConstructExpr& construction);
  const node* lower_primitive_call(const library_call& site);
  const node* lower_group_call(const library_call& site);
  const node* lower_runtime_call(const library_call& site);
  const node* make_width(const clang::Expr& expression);
  const node* argument_of(const library_call& site, unsigned index);
  node& wave(const library_call& site, wave_operation what, nodes parts);

  node& make(form is, location where, nodes parts = {});
  node& make(form is, const clang::Expr& expression, nodes parts = {});
  node& make_number(std::int64_t number, location where, form is = form::constant);
  node& make_arithmetic(operation what, const clang::Expr& expression, const node* left,
                        const node* right);
  const node* make_assignment(location where, const node* object, const node* assigned);
  const node* make_dimensions(location where, const nodes& sizes);
  [[nodiscard]] integer_type type_of(clang::QualType type) const;
  [[nodiscard]] int bytes_of(clang::QualType type) const;
  [[nodiscard]] std::size_t key_of_variable(llvm::StringRef name) const;
  void note_host_read(const node& read, location where);
  void note_change(const node& object);

  const clang::ASTContext& context_;
  sources& files_;
  origins origins_;
  program& out_;
  llvm::DenseMap<const clang::Decl*, function*> functions_;
  llvm::DenseMap<const clang::Decl*, int> variables_;
  std::vector<std::pair<const clang::FunctionDecl*, function*>> undefined_;

  const clang::FunctionDecl* definition_ = nullptr;
  function* current_ = nullptr;
  std::string role_;          ///< Stands for the place in host_reads, where passes see other lines.
  std::vector<int> changed_;  ///< The variables written so far in this function.
  llvm::DenseSet<const clang::Decl*> expanding_;
};

}  // namespace warp::detail::scan
