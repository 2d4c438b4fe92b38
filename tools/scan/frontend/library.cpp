// What the functions of HIP, cooperative groups, hipCUB and rocPRIM mean. Their bodies are not
// read.
#include "scan/frontend/lowering.h"

namespace warp::detail::scan {
namespace {

bool is_any(llvm::StringRef name, std::initializer_list<llvm::StringRef> names) {
  return llvm::is_contained(names, name);
}

llvm::StringRef outermost_namespace(const clang::Decl& declaration) {
  llvm::StringRef name;
  for (const auto* scope = declaration.getDeclContext(); scope != nullptr;
       scope = scope->getParent()) {
    if (const auto* space = llvm::dyn_cast<clang::NamespaceDecl>(scope)) {
      name = space->getName();
    }
  }
  return name;
}

wave_operation shuffle_named(llvm::StringRef name) {
  if (name.ends_with_insensitive("xor")) {
    return wave_operation::shuffle_xor;
  }
  if (name.ends_with_insensitive("up")) {
    return wave_operation::shuffle_up;
  }
  return name.ends_with_insensitive("down") ? wave_operation::shuffle_down
                                            : wave_operation::shuffle;
}

/// The template argument that says how many lanes work together.
std::optional<std::int64_t> group_argument(const clang::TemplateDecl* pattern,
                                           const clang::TemplateArgumentList* given) {
  if (pattern == nullptr || given == nullptr) {
    return std::nullopt;
  }
  for (const auto [parameter, argument] :
       llvm::zip(pattern->getTemplateParameters()->asArray(), given->asArray())) {
    if (argument.getKind() == clang::TemplateArgument::Integral &&
        is_any(parameter->getName(),
               {"LOGICAL_WARP_THREADS", "VirtualWaveSize", "WarpSize", "size", "tileSize"})) {
      return argument.getAsIntegral().getExtValue();
    }
  }
  return std::nullopt;
}

std::optional<std::int64_t> group_of_function(const clang::FunctionDecl& callee) {
  return group_argument(callee.getPrimaryTemplate(), callee.getTemplateSpecializationArgs());
}

std::optional<std::int64_t> group_of_object(const clang::Expr* object) {
  const auto* instance = llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(
      object == nullptr ? nullptr : object->getBestDynamicClassType());
  return instance == nullptr
             ? std::nullopt
             : group_argument(instance->getSpecializedTemplate(), &instance->getTemplateArgs());
}

}  // namespace

const node* lowering::lower_builtin_variable(const clang::MSPropertyRefExpr& property) {
  const llvm::StringRef owner =
      llvm::cast<clang::NamedDecl>(property.getPropertyDecl()->getDeclContext())->getName();
  const std::size_t axis = llvm::StringRef("xyz").find(property.getPropertyDecl()->getName());
  form is = form::unknown;
  if (owner == "__hip_builtin_threadIdx_t") {
    is = form::thread_index;
  } else if (owner == "__hip_builtin_blockDim_t") {
    is = form::block_size;
  } else if (owner == "__hip_builtin_blockIdx_t") {
    is = form::block_index;
  } else if (owner == "__hip_builtin_gridDim_t") {
    is = form::grid_size;
  }
  node& read = make_number(static_cast<std::int64_t>(axis), property.getExprLoc(), is);
  read.type = type_of(property.getPropertyDecl()->getType());
  return &read;
}

const node* lowering::argument_of(const library_call& site, unsigned index) {
  return index < site.call.getNumArgs() ? lower(site.call.getArg(index))
                                        : &make(form::unknown, site.call.getExprLoc());
}

/// Parts that are left out are unknown, but for the group, which is then the whole wave.
node& lowering::wave(const library_call& site, wave_operation what, nodes parts) {
  const location where = site.call.getExprLoc();
  parts.resize(std::max<std::size_t>(parts.size(), wave_parts));
  for (const node*& part : parts) {
    if (part == nullptr) {
      part = &make(&part == &parts[group_part] ? form::width : form::unknown, where);
    }
  }
  node& made = make(form::wave, site.call, std::move(parts));
  made.exchanges = what;
  made.name = out_.keep(site.name);
  return made;
}

const node* lowering::lower_library_call(const clang::CallExpr& call,
                                         const clang::FunctionDecl& callee) {
  const auto* member_call = llvm::dyn_cast<clang::CXXMemberCallExpr>(&call);
  const library_call site{
      .call = call,
      .callee = callee,
      .name = callee.getIdentifier() == nullptr ? "" : callee.getName(),
      .home = outermost_namespace(callee),
      .object = member_call == nullptr ? nullptr : member_call->getImplicitObjectArgument()};
  if (is_any(site.home, {"hipcub", "rocprim"})) {
    if (const node* known = lower_primitive_call(site)) {
      return known;
    }
  }
  if (callee.getBuiltinID() == 0 && files_.site_of(callee.getLocation()).is_users) {
    return nullptr;
  }
  if (site.object != nullptr && llvm::isa<clang::CXXConversionDecl>(callee)) {
    const auto* name = llvm::dyn_cast<clang::DeclRefExpr>(site.object->IgnoreParenImpCasts());
    if (name != nullptr && name->getDecl()->getName() == "warpSize") {
      return lower(name);
    }
  }
  if (is_any(site.name, {"min", "max"}) && call.getNumArgs() == 2) {
    return &make_arithmetic(site.name == "min" ? operation::minimum : operation::maximum, call,
                            argument_of(site, 0), argument_of(site, 1));
  }
  if (is_any(site.name, {"move", "forward", "__builtin_expect"}) && call.getNumArgs() <= 2) {
    return argument_of(site, 0);
  }
  if (is_any(site.name, {"__ffsll", "__clzll", "__builtin_ffsll", "__builtin_ffsl",
                         "__builtin_ctzll", "__builtin_ctzl", "__builtin_clzll", "__builtin_clzl",
                         "countr_zero", "countl_zero"})) {
    return &make(form::find_bit, call, {argument_of(site, 0)});
  }
  if (site.home == "cooperative_groups") {
    return lower_group_call(site);
  }
  return site.name.starts_with("__") ? lower_hip_wave_call(site) : lower_runtime_call(site);
}

const node* lowering::lower_hip_wave_call(const library_call& site) {
  const location where = site.call.getExprLoc();
  llvm::StringRef name = site.name;
  const bool has_mask = name.consume_back("_sync") || name == "__syncwarp";
  const auto given = [&](unsigned index) { return argument_of(site, index + (has_mask ? 1 : 0)); };
  const auto over_wave = [&](wave_operation what) {
    return &wave(site, what,
                 {given(0), nullptr, nullptr, has_mask ? argument_of(site, 0) : nullptr});
  };
  if (name.starts_with("__shfl")) {
    return &wave(site, shuffle_named(name),
                 {given(0), given(1), given(2), has_mask ? argument_of(site, 0) : nullptr});
  }
  if (is_any(name, {"__ballot", "__ballot64", "__builtin_amdgcn_ballot_w64"})) {
    return over_wave(wave_operation::ballot);
  }
  if (name.starts_with("__lanemask_") ||
      is_any(name, {"__activemask", "__match_any", "__builtin_amdgcn_read_exec"})) {
    return over_wave(wave_operation::lane_mask);
  }
  if (is_any(name, {"__any", "__all"})) {
    return over_wave(wave_operation::vote);
  }
  if (name.starts_with("__reduce_") || name.starts_with("__ockl_wfred_") ||
      name.starts_with("__ockl_wfscan_") || name.starts_with("__builtin_amdgcn_wave_reduce_")) {
    return over_wave(wave_operation::collective);
  }
  if (name == "__syncwarp") {
    return over_wave(wave_operation::barrier);
  }
  if (is_any(name, {"__lane_id", "__ockl_lane_u32"}) ||
      (name == "__builtin_amdgcn_mbcnt_hi" &&
       constant_value(*site.call.getArg(0), context_) == UINT32_MAX)) {
    return &make(form::lane_index, site.call);
  }
  if (!name.consume_front("__builtin_amdgcn_") && !name.consume_front("__hip_")) {
    return nullptr;
  }
  if (name == "wavefrontsize") {
    return make_width(site.call);
  }
  if (name == "workitem_id_x") {
    return &make_number(0, where, form::thread_index);
  }
  if (name == "readfirstlane") {
    return over_wave(wave_operation::first_lane);
  }
  if (name == "readlane") {
    return &wave(site, wave_operation::shuffle, {given(0), given(1)});
  }
  const bool exchanges = llvm::any_of(std::array{"dpp", "permute", "swizzle", "permlane"},
                                      [&](const char* word) { return name.contains(word); });
  return exchanges ? over_wave(wave_operation::unknown_exchange) : nullptr;
}

/// hipCUB's object stands for the storage that it was given.
const node* lowering::lower_primitive_object(const clang::CXXConstructExpr& construction) {
  if (outermost_namespace(*construction.getConstructor()) != "hipcub" ||
      construction.getNumArgs() != 1 || !group_of_object(&construction)) {
    return nullptr;
  }
  return &make(form::unknown, construction, {operand(*construction.getArg(0))});
}

const node* lowering::lower_primitive_call(const library_call& site) {
  const location where = site.call.getExprLoc();
  const auto given = [&](unsigned index) { return argument_of(site, index); };
  if (const std::optional<std::int64_t> group = group_of_object(site.object);
      group && site.object->getBestDynamicClassType()->getName().starts_with_insensitive("warp")) {
    node& inputs = make(form::unknown, where);
    nodes parts{&inputs, lower(site.object), &make_number(*group, where), nullptr};
    for (const auto [passed, parameter] :
         llvm::zip(site.call.arguments(), site.callee.parameters())) {
      const node* lowered = argument(*passed, false);
      if (parameter->getName() == "storage") {
        parts[lane_part] = lowered;
      } else if (lowered->is_writable && !passed->getType()->isRecordType()) {
        parts.push_back(lowered);
      } else {
        inputs.parts.push_back(lowered);
      }
    }
    node& made = wave(site, wave_operation::collective, parts);
    made.name = out_.keep(site.object->getBestDynamicClassType()->getName());
    return &made;
  }
  if (site.name.starts_with("warp_shuffle") && site.call.getNumArgs() == 3) {
    return &wave(site, shuffle_named(site.name), {given(0), given(1), given(2)});
  }
  if (const auto group = group_of_function(site.callee);
      group && site.name.starts_with("Shuffle")) {
    return &wave(site, shuffle_named(site.name), {given(0), given(1), &make_number(*group, where)});
  }
  if (is_any(site.name, {"ballot", "WARP_BALLOT"})) {
    return &wave(site, wave_operation::ballot, {given(0)});
  }
  if (site.name.starts_with("LaneMask")) {
    return &wave(site, wave_operation::lane_mask, {});
  }
  if (is_any(site.name, {"lane_id", "LaneId"})) {
    return &make(form::lane_index, site.call);
  }
  if (is_any(site.name, {"warp_id", "WarpId"}) && site.call.getNumArgs() == 0) {
    return &make_arithmetic(operation::divide, site.call,
                            &make_number(flat_axis, where, form::thread_index),
                            &make(form::width, where));
  }
  if (site.name == "size" && site.object == nullptr && site.call.getNumArgs() == 0) {
    return &make(form::width, site.call);
  }
  if (is_any(site.name, {"host_warp_size", "HostWarpSize"}) && site.call.getNumArgs() == 2) {
    return &make(
        form::sequence, site.call,
        {make_assignment(where, given(1), &make(form::width, where)), &make(form::unknown, where)});
  }
  return nullptr;
}

const node* lowering::lower_group_call(const library_call& site) {
  const location where = site.call.getExprLoc();
  const auto given = [&](unsigned index) { return argument_of(site, index); };
  if (site.name == "tiled_partition") {
    const std::optional<std::int64_t> size = group_of_function(site.callee);
    return &wave(site, wave_operation::tile,
                 {nullptr, nullptr, size ? &make_number(*size, where) : given(1)});
  }
  // A tile's rank and size are static members, which are called on an object all the same.
  const auto* access = llvm::dyn_cast<clang::MemberExpr>(site.call.getCallee()->IgnoreImpCasts());
  const clang::Expr* object = access == nullptr ? nullptr : access->getBase();
  if (site.name == "reduce" && site.call.getNumArgs() > 1) {
    object = site.call.getArg(0);
  }
  const node* thread = &make_number(flat_axis, where, form::thread_index);
  const std::optional<std::int64_t> size = group_of_object(object);
  if (!size) {
    const clang::CXXRecordDecl* group =
        object == nullptr ? nullptr : object->getBestDynamicClassType();
    const llvm::StringRef kind = group == nullptr ? "" : group->getName();
    if (kind == "coalesced_group" && site.name == "ballot") {
      return &wave(site, wave_operation::lane_mask, {});
    }
    return kind == "thread_block" && site.name == "thread_rank" ? thread : nullptr;
  }

  const node* lanes = &make_number(*size, where);
  const auto in_tile = [&](wave_operation what, const node* input, const node* lane) {
    node& made = wave(site, what, {input, lane, lanes});
    made.is_in_tile = true;
    return &made;
  };
  if (is_any(site.name, {"size", "num_threads"})) {
    return lanes;
  }
  if (is_any(site.name, {"thread_rank", "meta_group_rank"})) {
    return &make_arithmetic(site.name == "thread_rank" ? operation::remainder : operation::divide,
                            site.call, thread, lanes);
  }
  if (site.name == "meta_group_size") {
    const node* threads = &make_number(1, where);
    for (int axis = 0; axis < flat_axis; ++axis) {
      threads = &make_arithmetic(operation::multiply, site.call, threads,
                                 &make_number(axis, where, form::block_size));
    }
    return &make_arithmetic(operation::divide, site.call, threads, lanes);
  }
  if (site.name.starts_with("shfl")) {
    return in_tile(shuffle_named(site.name), given(0), given(1));
  }
  if (site.name == "ballot") {
    return in_tile(wave_operation::ballot, given(0), nullptr);
  }
  return site.name == "reduce" ? in_tile(wave_operation::collective, given(1), nullptr) : nullptr;
}

const node* lowering::lower_runtime_call(const library_call& site) {
  const location where = site.call.getExprLoc();
  const auto given = [&](unsigned index) { return argument_of(site, index); };
  if (site.name == "hipDeviceGetAttribute") {
    const auto* asked = llvm::dyn_cast_or_null<clang::NamedDecl>(
        site.call.getArg(1)->IgnoreParenCasts()->getReferencedDeclOfCallee());
    const llvm::StringRef name = asked == nullptr ? "" : asked->getName();
    const bool is_size = name == "hipDeviceAttributeWarpSize";
    if (is_size || name == "hipDeviceAttributeMaxThreadsPerBlock") {
      const node* object = &make(form::element, where, {given(0)});
      return &make(
          form::sequence, site.call,
          {make_assignment(where, object, &make(is_size ? form::width : form::block_limit, where)),
           &make(form::unknown, where)});
    }
  }
  if (is_any(site.name, {"hipLaunchKernel", "hipLaunchCooperativeKernel", "hipExtLaunchKernel",
                         "hipExtLaunchKernelGGL", "hipLaunchKernelGGL"})) {
    node& launch = make(form::launch, site.call);
    for (const clang::Expr* passed : site.call.arguments()) {
      launch.parts.push_back(lower(passed));
    }
    return &launch;
  }
  if (is_any(site.name, {"hipModuleLaunchKernel", "hipModuleLaunchCooperativeKernel"})) {
    return &make(form::launch, site.call,
                 {given(0), make_dimensions(where, {given(1), given(2), given(3)}),
                  make_dimensions(where, {given(4), given(5), given(6)}), given(7)});
  }
  return nullptr;
}

}  // namespace warp::detail::scan
