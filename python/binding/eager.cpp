// The Python module: a short cut to gemv_4bit for plain eager calls, where PyTorch's dispatcher
// would cost as much as the kernel. It reads tensors through DLPack's C exchange interface, and
// declines whatever is unusual or wrong, which leaves the conversions and messages to the operator.
#include <ATen/dlpack.h>
#include <Python.h>
#include <warp/gemv_4bit.h>

#include <exception>

#include "device.h"

namespace warp::detail::binding {
namespace {

// Set when the module is imported.
PyTypeObject* tensor_type = nullptr;
const DLPackExchangeAPI* exchange = nullptr;
PyObject* new_empty_name = nullptr;

constexpr DLDataType uint8_type{kDLUInt, 8, 1};
constexpr DLDataType fp16_type{kDLFloat, 16, 1};
constexpr DLDataType bf16_type{kDLBfloat, 16, 1};
constexpr DLDataType fp32_type{kDLFloat, 32, 1};

/// The operator's arguments, in its order.
enum argument : std::uint8_t {
  x_argument,
  packed_argument,
  outputs_argument,
  inputs_argument,
  absmax_argument,
  blocksize_argument,
  quant_type_argument,
  bias_argument,
  absmax_8bit_argument,
  absmax_code_argument,
  absmax_offset_argument,
  code_argument,
  portable_argument,
  dependent_launch_argument,
  argument_count,
};

bool operator==(DLDataType a, DLDataType b) { return a.code == b.code && a.bits == b.bits; }

/// A contiguous tensor.
struct dense : DLTensor {
  std::int64_t size = 1;

  [[nodiscard]] void* first() const { return static_cast<char*>(data) + byte_offset; }
  [[nodiscard]] bool is_floating() const {
    return dtype == fp32_type || dtype == fp16_type || dtype == bf16_type;
  }
};

bool read(PyObject* object, dense& tensor) {
  if (PyObject_TypeCheck(object, tensor_type) == 0 ||
      exchange->dltensor_from_py_object_no_sync(object, &tensor) != 0 || tensor.data == nullptr) {
    return false;
  }
  for (int i = tensor.ndim - 1; i >= 0; --i) {
    if (tensor.shape[i] != 1 && tensor.strides[i] != tensor.size) {
      return false;
    }
    tensor.size *= tensor.shape[i];
  }
  return true;
}

bool read_beside(const dense& x, PyObject* object, dense& tensor) {
  return read(object, tensor) && tensor.device.device_type == x.device.device_type &&
         tensor.device.device_id == x.device.device_id;
}

/// None leaves `result` empty.
template <class T>
bool read_elements(const dense& x, PyObject* object, DLDataType type, span<const T>& result) {
  if (object == Py_None) {
    return true;
  }
  dense tensor;
  if (!read_beside(x, object, tensor) || !(tensor.dtype == type) || tensor.ndim > 1) {
    return false;
  }
  result = {static_cast<const T*>(tensor.first()), tensor.size};
  return true;
}

/// The kernel library checks the sizes.
bool read_weights(const dense& x, PyObject* const* arguments, weights_4bit& weights) {
  dense packed;
  span<const float> offset;
  if (!read_beside(x, arguments[packed_argument], packed) ||
      !(packed.dtype == uint8_type || packed.is_floating()) ||
      !read_elements(x, arguments[absmax_argument], fp32_type, weights.absmax) ||
      !read_elements(x, arguments[absmax_8bit_argument], uint8_type, weights.absmax_8bit) ||
      !read_elements(x, arguments[absmax_code_argument], fp32_type, weights.absmax_code) ||
      !read_elements(x, arguments[absmax_offset_argument], fp32_type, offset) || offset.size > 1 ||
      !read_elements(x, arguments[code_argument], fp32_type, weights.code)) {
    return false;
  }
  weights.packed = {static_cast<const std::uint8_t*>(packed.first()),
                    packed.size * packed.dtype.bits / 8};
  weights.absmax_offset = offset.data;

  PyObject* const name = arguments[quant_type_argument];
  if (weights.code.size != 0) {
    weights.type = quant_type::custom;
  } else if (PyUnicode_Check(name) && PyUnicode_CompareWithASCIIString(name, "nf4") == 0) {
    weights.type = quant_type::nf4;
  } else if (PyUnicode_Check(name) && PyUnicode_CompareWithASCIIString(name, "fp4") == 0) {
    weights.type = quant_type::fp4;
  }

  const long long blocksize = PyLong_AsLongLong(arguments[blocksize_argument]);
  weights.blocksize = static_cast<int>(blocksize);
  weights.outputs = PyLong_AsLongLong(arguments[outputs_argument]);
  weights.inputs = PyLong_AsLongLong(arguments[inputs_argument]);
  return weights.blocksize == blocksize && weights.outputs > 0 &&
         weights.inputs == x.shape[x.ndim - 1] && weights.inputs > 0 &&
         weights.outputs <= 2 * weights.packed.size;
}

/// Not through DLPack, whose tensors the caching allocator cannot follow across streams.
PyObject* allocate_result(PyObject* x_object, const dense& x, std::int64_t outputs) {
  PyObject* const shape = PyTuple_New(x.ndim);
  if (shape == nullptr) {
    return nullptr;
  }
  for (int i = 0; i < x.ndim; ++i) {
    PyTuple_SetItem(shape, i, PyLong_FromLongLong(i + 1 < x.ndim ? x.shape[i] : outputs));
  }
  PyObject* const result = PyObject_CallMethodObjArgs(x_object, new_empty_name, shape, nullptr);
  Py_DECREF(shape);
  return result;
}

bool launch(const dense& x, const weights_4bit& weights, span<const void> bias, const dense& y,
            const gemv_options& options) noexcept {
  dtype type = dtype::fp32;
  if (x.dtype.bits == 16) {
    type = x.dtype == fp16_type ? dtype::fp16 : dtype::bf16;
  }
  const std::int64_t rows = x.size / weights.inputs;
  try {
    const device_scope device(x.device.device_id);
    return gemv_4bit(type, {x.first(), rows, weights.inputs}, weights, bias,
                     {y.first(), rows, weights.outputs}, device.stream(), options)
               .ok() &&
           device.finish().ok();
  } catch (const std::exception&) {
    return false;
  }
}

/// The result, or null to decline.
PyObject* multiply(PyObject* const* arguments) {
  PyObject* const x_object = arguments[x_argument];
  dense x;
  weights_4bit weights;
  span<const void> bias;
  if (Py_TYPE(x_object) != tensor_type || !read(x_object, x) || x.ndim == 0 || !x.is_floating() ||
      !(simulated ? x.device.device_type == kDLCPU
                  : x.device.device_type == kDLCUDA || x.device.device_type == kDLROCM) ||
      !read_weights(x, arguments, weights) ||
      !read_elements(x, arguments[bias_argument], x.dtype, bias)) {
    return nullptr;
  }
  gemv_options options;
  options.portable = PyObject_IsTrue(arguments[portable_argument]) == 1;
  options.dependent_launch = PyObject_IsTrue(arguments[dependent_launch_argument]) == 1;

  PyObject* const result = allocate_result(x_object, x, weights.outputs);
  if (dense y; result != nullptr && read(result, y)) {
    PyThreadState* const thread = PyEval_SaveThread();  // A full queue makes a launch wait.
    const bool launched = launch(x, weights, bias, y, options);
    PyEval_RestoreThread(thread);
    if (launched) {
      return result;
    }
  }
  Py_XDECREF(result);
  return nullptr;
}

PyObject* try_gemv_4bit(PyObject* /*module*/, PyObject* const* arguments, Py_ssize_t count) {
  if (count != argument_count) {
    return PyErr_Format(PyExc_TypeError, "expected %d arguments, found %zd", argument_count, count);
  }
  if (PyObject* const result = multiply(arguments)) {
    return result;
  }
  PyErr_Clear();
  Py_RETURN_NONE;
}

/// The objects found are kept for the life of the process.
bool find_pytorch() {
  PyObject* const torch = PyImport_ImportModule("torch");
  PyObject* const type = torch == nullptr ? nullptr : PyObject_GetAttrString(torch, "Tensor");
  PyObject* const capsule =
      type == nullptr ? nullptr : PyObject_GetAttrString(type, "__dlpack_c_exchange_api__");
  if (capsule == nullptr) {
    return false;
  }
  tensor_type = reinterpret_cast<PyTypeObject*>(type);
  exchange =
      static_cast<const DLPackExchangeAPI*>(PyCapsule_GetPointer(capsule, "dlpack_exchange_api"));
  if (exchange != nullptr && exchange->header.version.major != DLPACK_MAJOR_VERSION) {
    PyErr_Format(PyExc_ImportError,
                 "warpsafe was built for DLPack %d, but PyTorch has %u; reinstall warpsafe",
                 DLPACK_MAJOR_VERSION, exchange->header.version.major);
    return false;
  }
  new_empty_name = PyUnicode_InternFromString("new_empty");
  return exchange != nullptr && new_empty_name != nullptr;
}

}  // namespace
}  // namespace warp::detail::binding

// NOLINTNEXTLINE(bugprone-reserved-identifier): Python derives the name from the module's.
PyMODINIT_FUNC PyInit__binding() {
  using namespace warp::detail::binding;
  static PyMethodDef functions[] = {
      {"try_gemv_4bit", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(try_gemv_4bit)),
       METH_FASTCALL, "What the operator gemv_4bit would return, or None: then call the operator."},
      {}};
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT,
                                   "_binding",
                                   nullptr,
                                   -1,
                                   functions,
                                   nullptr,
                                   nullptr,
                                   nullptr,
                                   nullptr};
  return find_pytorch() ? PyModule_Create(&definition) : nullptr;
}
