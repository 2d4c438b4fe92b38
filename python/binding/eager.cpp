// The Python module: a short cut to gemv_4bit for plain eager calls, where PyTorch's dispatcher
// would cost more than the kernel. It declines whatever is unusual or wrong, which leaves the
// conversions and messages to the operator.
#include <warp/gemv_4bit.h>

#include <exception>

#include "device.h"
#include "python_objects.h"

namespace warp::detail::binding {
namespace {

struct arguments {
  PyObject* x;
  PyObject* packed;
  PyObject* state;  ///< bitsandbytes' QuantState.
  PyObject* bias;
  PyObject* code;
  PyObject* max_rows;  ///< None stands for the library's own limit.
  gemv_options options;
};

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

bool read_scales(const dense& x, PyObject* state, references& held, weights_4bit& weights) {
  PyObject* const absmax = held.attribute(state, names.absmax);
  if (held.attribute(state, names.nested) == Py_False) {
    return read_elements(x, absmax, fp32_type, weights.absmax);
  }
  PyObject* const inner = held.attribute(state, names.state2);
  span<const float> offset;
  const bool is_readable =
      to_count(held.attribute(inner, names.blocksize)) == weights_4bit::blocks_per_nested_scale &&
      read_elements(x, absmax, uint8_type, weights.absmax_8bit) &&
      read_elements(x, held.attribute(inner, names.absmax), fp32_type, weights.absmax) &&
      read_elements(x, held.attribute(inner, names.code), fp32_type, weights.absmax_code) &&
      read_elements(x, held.attribute(state, names.offset), fp32_type, offset);
  weights.absmax_offset = offset.data;
  return is_readable && offset.size == 1;
}

quant_type built_in_type(PyObject* name) {
  if (equals(name, "nf4")) {
    return quant_type::nf4;
  }
  return equals(name, "fp4") ? quant_type::fp4 : quant_type::unset;
}

/// The kernel library checks the sizes.
bool read_weights(const dense& x, const arguments& given, references& held, weights_4bit& weights) {
  PyObject* const state = given.state;
  PyObject* const shape = held.attribute(state, names.shape);
  dense packed;
  if (!PyTuple_Check(shape) || PyTuple_Size(shape) != 2 ||
      (simulated && held.attribute(state, names.packing_format_for_cpu) == Py_True) ||
      !read_beside(x, given.packed, packed) ||
      !(packed.dtype == uint8_type || packed.is_floating()) ||
      !read_scales(x, state, held, weights) ||
      !read_elements(x, given.code, fp32_type, weights.code)) {
    return false;
  }
  weights.packed = {static_cast<const std::uint8_t*>(packed.first()),
                    packed.size * packed.dtype.bits / 8};
  weights.type = given.code == Py_None ? built_in_type(held.attribute(state, names.quant_type))
                                       : quant_type::custom;
  const std::int64_t blocksize = to_count(held.attribute(state, names.blocksize));
  weights.blocksize = static_cast<int>(blocksize);
  weights.outputs = to_count(PyTuple_GetItem(shape, 0));
  weights.inputs = to_count(PyTuple_GetItem(shape, 1));
  return weights.blocksize == blocksize && weights.inputs == x.shape[x.ndim - 1] &&
         weights.inputs > 0 && weights.outputs > 0 && weights.outputs <= 2 * weights.packed.size;
}

bool needs_gradients(const arguments& given, references& held) {
  return aoti_torch_grad_mode_is_enabled() &&
         (held.attribute(given.x, names.requires_grad) == Py_True ||
          (given.bias != Py_None && held.attribute(given.bias, names.requires_grad) == Py_True));
}

dtype element_type(const dense& x) {
  if (x.dtype == fp32_type) {
    return dtype::fp32;
  }
  return x.dtype == fp16_type ? dtype::fp16 : dtype::bf16;
}

/// The result, which `held` owns, or None to decline.
PyObject* multiply(const arguments& given, references& held) {
  dense x;
  weights_4bit weights;
  span<const void> bias;
  if (!is_plain_tensor(given.x) || !read(given.x, x) || x.ndim == 0 || !x.is_floating() ||
      !(simulated ? x.device.device_type == kDLCPU
                  : x.device.device_type == kDLCUDA || x.device.device_type == kDLROCM) ||
      x.size == 0 || needs_gradients(given, held) || !read_weights(x, given, held, weights) ||
      !read_elements(x, given.bias, x.dtype, bias)) {
    return Py_None;
  }

  const device_scope device(x.device.device_id);
  const std::int64_t rows = x.size / weights.inputs;
  std::int64_t max_rows = 0;
  if (given.max_rows != Py_None) {
    max_rows = to_count(given.max_rows);
  } else if (!gemv_4bit_row_limit(element_type(x), weights.inputs, weights.blocksize, given.options,
                                  max_rows)
                  .ok()) {
    return Py_None;
  }
  if (rows > max_rows) {
    return Py_None;
  }
  PyObject* const result = allocate_like(x, weights.outputs, held);
  dense y;
  if (!read(result, y)) {
    return Py_None;
  }
  PyThreadState* const thread = PyEval_SaveThread();  // A full queue makes a launch wait.
  const bool launched =
      gemv_4bit(element_type(x), {x.first(), rows, weights.inputs}, weights, bias,
                {y.first(), rows, weights.outputs}, device.stream(), given.options)
          .ok() &&
      device.finish().ok();
  PyEval_RestoreThread(thread);
  return launched ? result : Py_None;
}

PyObject* try_gemv_4bit(PyObject* /*module*/, PyObject* const* values, Py_ssize_t count) {
  if (count != 8) {
    return PyErr_Format(PyExc_TypeError, "expected 8 arguments, found %zd", count);
  }
  arguments given{values[0], values[1], values[2], values[3], values[4], values[5], {}};
  if (!PyBool_Check(values[6]) || !PyBool_Check(values[7])) {
    Py_RETURN_NONE;
  }
  given.options.portable = values[6] == Py_True;
  given.options.dependent_launch = values[7] == Py_True;
  try {
    references held;
    return Py_NewRef(multiply(given, held));
  } catch (const std::exception&) {  // PyTorch refused the device.
    Py_RETURN_NONE;
  }
}

PyObject* row_limit(PyObject* /*module*/, PyObject* values) {
  int index = 0;
  long long inputs = 0;
  int blocksize = 0;
  int portable = 0;
  if (PyArg_ParseTuple(values, "iLip", &index, &inputs, &blocksize, &portable) == 0) {
    return nullptr;
  }
  try {
    const device_scope device(index);
    std::int64_t rows = 0;
    const status found = gemv_4bit_row_limit(dtype::bf16, inputs, blocksize, {portable != 0}, rows);
    return found.ok() ? PyLong_FromLongLong(rows)
                      : PyErr_Format(PyExc_RuntimeError, "%s", found.message());
  } catch (const std::exception& refusal) {
    return PyErr_Format(PyExc_RuntimeError, "%s", refusal.what());
  }
}

}  // namespace
}  // namespace warp::detail::binding

// NOLINTNEXTLINE(bugprone-reserved-identifier): Python derives the name from the module's.
PyMODINIT_FUNC PyInit__binding() {
  using namespace warp::detail::binding;
  static PyMethodDef functions[] = {
      {"try_gemv_4bit", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(try_gemv_4bit)),
       METH_FASTCALL, "What the operator gemv_4bit would return, or None: then call the operator."},
      {"row_limit", row_limit, METH_VARARGS, "gemv_4bit_row_limit for 16-bit types on a device."},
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
  return find_pytorch(simulated ? "_empty_strided_cpu" : "_empty_strided_cuda")
             ? PyModule_Create(&definition)
             : nullptr;
}
