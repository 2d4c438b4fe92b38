// Reads and makes PyTorch's tensors as Python objects, around its dispatcher. Only find_pytorch
// leaves a Python error set: the others answer a failure with None, false or -1.
#pragma once

#include <ATen/dlpack.h>
#include <Python.h>

#include <array>
#include <cstddef>
#include <cstdint>

namespace warp::detail::binding {

constexpr DLDataType uint8_type{kDLUInt, 8, 1};
constexpr DLDataType fp16_type{kDLFloat, 16, 1};
constexpr DLDataType bf16_type{kDLBfloat, 16, 1};
constexpr DLDataType fp32_type{kDLFloat, 32, 1};

inline bool operator==(DLDataType a, DLDataType b) { return a.code == b.code && a.bits == b.bits; }

/// Interned, and kept for the life of the process, as is all that find_pytorch finds.
inline struct {
  PyObject *absmax, *blocksize, *code, *nested, *offset, *packing_format_for_cpu, *quant_type,
      *requires_grad, *shape, *state2;
} names;

inline struct {
  PyObject *tensor_type, *float32, *float16, *bfloat16, *empty_strided;
  const DLPackExchangeAPI* exchange;
} pytorch;

/// The objects that one call has looked up or made.
class references {
 public:
  references() = default;
  references(const references&) = delete;
  references& operator=(const references&) = delete;
  ~references() {
    for (std::size_t i = 0; i < count_; ++i) {
      Py_DECREF(objects_[i]);
    }
  }

  /// Takes what a function of Python's returned.
  PyObject* keep(PyObject* object) {
    if (object == nullptr) {
      PyErr_Clear();
      return Py_None;
    }
    return objects_.at(count_++) = object;
  }

  PyObject* attribute(PyObject* object, PyObject* name) {
    return keep(PyObject_GetAttr(object, name));
  }

 private:
  std::array<PyObject*, 24> objects_{};
  std::size_t count_ = 0;
};

inline std::int64_t to_count(PyObject* object) {
  int overflow = 0;
  return PyLong_Check(object) ? PyLong_AsLongLongAndOverflow(object, &overflow) : -1;
}

inline bool equals(PyObject* object, const char* text) {
  return PyUnicode_Check(object) && PyUnicode_CompareWithASCIIString(object, text) == 0;
}

/// A contiguous tensor.
struct dense : DLTensor {
  std::int64_t size = 1;

  [[nodiscard]] void* first() const { return static_cast<char*>(data) + byte_offset; }
  [[nodiscard]] bool is_floating() const {
    return dtype == fp32_type || dtype == fp16_type || dtype == bf16_type;
  }
};

inline PyTypeObject* tensor_type() { return reinterpret_cast<PyTypeObject*>(pytorch.tensor_type); }

/// Not of a subclass, which may expect to see each operator call.
inline bool is_plain_tensor(PyObject* object) { return Py_TYPE(object) == tensor_type(); }

inline bool read(PyObject* object, dense& tensor) {
  if (PyObject_TypeCheck(object, tensor_type()) == 0) {
    return false;
  }
  if (pytorch.exchange->dltensor_from_py_object_no_sync(object, &tensor) != 0) {
    PyErr_Clear();
    return false;
  }
  for (int i = tensor.ndim - 1; i >= 0; --i) {
    if (tensor.shape[i] != 1 && tensor.strides[i] != tensor.size) {
      return false;
    }
    tensor.size *= tensor.shape[i];
  }
  return tensor.data != nullptr;
}

/// A tensor on the current device with x's type and shape, but for its last extent.
inline PyObject* allocate_like(const dense& x, std::int64_t columns, references& held) {
  PyObject* const shape = held.keep(PyTuple_New(x.ndim));
  PyObject* const strides = held.keep(PyTuple_New(x.ndim));
  if (shape == Py_None || strides == Py_None) {
    return Py_None;
  }
  std::int64_t stride = 1;
  for (int i = x.ndim - 1; i >= 0; --i) {
    const std::int64_t extent = i == x.ndim - 1 ? columns : x.shape[i];
    PyTuple_SetItem(shape, i, PyLong_FromLongLong(extent));
    PyTuple_SetItem(strides, i, PyLong_FromLongLong(stride));
    stride *= extent;
  }
  PyObject* const half = x.dtype == fp16_type ? pytorch.float16 : pytorch.bfloat16;
  PyObject* const type = x.dtype == fp32_type ? pytorch.float32 : half;
  return held.keep(
      PyObject_CallFunctionObjArgs(pytorch.empty_strided, shape, strides, type, nullptr));
}

/// `allocator` is one of those that torch.compile's generated code calls. They take half the time
/// of torch.empty, and unlike DLPack's, give tensors that record_stream can follow.
inline bool find_pytorch(const char* allocator) {
  // After a failure these do nothing, which keeps its error.
  const auto find = [](PyObject* object, const char* name) {
    return PyErr_Occurred() != nullptr ? nullptr : PyObject_GetAttrString(object, name);
  };
  const auto intern = [](const char* name) {
    return PyErr_Occurred() != nullptr ? nullptr : PyUnicode_InternFromString(name);
  };
  PyObject* const torch = PyImport_ImportModule("torch");
  pytorch.tensor_type = find(torch, "Tensor");
  pytorch.float32 = find(torch, "float32");
  pytorch.float16 = find(torch, "float16");
  pytorch.bfloat16 = find(torch, "bfloat16");
  names.absmax = intern("absmax");
  names.blocksize = intern("blocksize");
  names.code = intern("code");
  names.nested = intern("nested");
  names.offset = intern("offset");
  names.packing_format_for_cpu = intern("packing_format_for_cpu");
  names.quant_type = intern("quant_type");
  names.requires_grad = intern("requires_grad");
  names.shape = intern("shape");
  names.state2 = intern("state2");

  if (PyErr_Occurred() != nullptr) {
    return false;
  }

  // These are private. Without them no object counts as a tensor, and every call takes the
  // operator.
  pytorch.empty_strided = find(find(find(find(torch, "_C"), "_dynamo"), "guards"), allocator);
  PyObject* const capsule = find(pytorch.tensor_type, "__dlpack_c_exchange_api__");
  if (capsule == nullptr) {
    PyErr_Clear();
    pytorch.tensor_type = nullptr;
    return true;
  }
  pytorch.exchange =
      static_cast<const DLPackExchangeAPI*>(PyCapsule_GetPointer(capsule, "dlpack_exchange_api"));
  if (pytorch.exchange != nullptr &&
      pytorch.exchange->header.version.major != DLPACK_MAJOR_VERSION) {
    PyErr_Format(PyExc_ImportError,
                 "warpsafe was built for DLPack %d, but PyTorch has %u; reinstall warpsafe",
                 DLPACK_MAJOR_VERSION, pytorch.exchange->header.version.major);
  }
  return PyErr_Occurred() == nullptr;
}

}  // namespace warp::detail::binding
