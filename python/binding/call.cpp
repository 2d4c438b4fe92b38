#include "call.h"

#include <torch/csrc/stable/library.h>
#include <torch/csrc/stable/ops.h>

#include <string>

namespace warp::detail::binding {
namespace {

std::string device_name(torch::stable::Device device) {
  return device.is_cpu() ? "cpu" : "cuda:" + std::to_string(device.index());
}

void throw_failure(const status& outcome) {
  if (!outcome.ok()) {
    throw std::runtime_error(outcome.message());
  }
}

void select_simulator(std::int64_t ordinal) {
  throw_failure(set_device(static_cast<int>(ordinal)));
}

}  // namespace

std::ostream& operator<<(std::ostream& out, shown_shape shape) {
  out << '[';
  for (std::size_t i = 0; i < shape.values.size(); ++i) {
    out << (i == 0 ? "" : ", ") << shape.values[i];
  }
  return out << ']';
}

std::ostream& operator<<(std::ostream& out, shown_dtype type) {
  switch (type.value) {
    case ScalarType::Byte:
      return out << "uint8";
    case ScalarType::Int:
      return out << "int32";
    case ScalarType::Long:
      return out << "int64";
    case ScalarType::Half:
      return out << "float16";
    case ScalarType::BFloat16:
      return out << "bfloat16";
    case ScalarType::Float:
      return out << "float32";
    case ScalarType::Double:
      return out << "float64";
    default:
      return out << torch::headeronly::toString(type.value);
  }
}

int call::checked_index() const {
  if (device_.is_cpu() != simulated) {
    refuse(leader_name_, " is on ", device_name(device_),
           simulated
               ? "; expected cpu, as this build is for the simulator; reinstall warpsafe with "
                 "WARPSAFE_ARCHITECTURES=native"
               : "; expected a GPU, as this build holds only GPU code; move it there");
  }
  return device_.index();
}

call::call(const char* function, const char* leader_name, const Tensor& leader)
    : function_(function),
      leader_name_(leader_name),
      device_(leader.device()),
      scope_(checked_index()) {
  const ScalarType found = leader.scalar_type();
  if (found == ScalarType::Half) {
    type_ = dtype::fp16;
  } else if (found == ScalarType::BFloat16) {
    type_ = dtype::bf16;
  } else if (found != ScalarType::Float) {
    refuse(leader_name, " has dtype ", shown_dtype{found},
           "; expected float32, float16 or bfloat16");
  }
}

void call::finish(const status& launched) const {
  throw_failure(launched);
  throw_failure(scope_.finish());
}

const void* call::aligned_data(const Tensor& tensor) const {
  const void* const data = tensor.const_data_ptr();
  if (reinterpret_cast<std::uintptr_t>(data) % tensor.element_size() == 0) {
    return data;
  }
  return copies_.emplace_back(torch::stable::clone(tensor)).const_data_ptr();
}

void call::check_device(const char* name, const Tensor& tensor) const {
  if (const auto found = tensor.device(); !(found == device_)) {
    refuse(name, " is on ", device_name(found), "; expected ", device_name(device_),
           ", the device of ", leader_name_);
  }
}

void call::check_dtype(const char* name, const Tensor& tensor, ScalarType expected) const {
  if (const ScalarType found = tensor.scalar_type(); found != expected) {
    refuse(name, " has dtype ", shown_dtype{found}, "; expected ", shown_dtype{expected});
  }
}

void call::check_contiguous(const char* name, const Tensor& tensor) const {
  if (!tensor.is_contiguous()) {
    refuse(name, " has shape ", shown_shape{tensor.sizes()}, " and strides ",
           shown_shape{tensor.strides()}, "; expected a contiguous tensor");
  }
}

void call::check_vector(const char* name, const Tensor& tensor) const {
  if (tensor.dim() != 1) {
    refuse(name, " has shape ", shown_shape{tensor.sizes()}, "; expected 1 dimension");
  }
}

STABLE_TORCH_LIBRARY_FRAGMENT(warpsafe, library) {
  if constexpr (simulated) {
    library.def("_select_simulator(int ordinal) -> ()");
    library.impl("_select_simulator", TORCH_BOX(&select_simulator));
  }
}

}  // namespace warp::detail::binding
