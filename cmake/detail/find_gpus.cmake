include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/execute.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/find_toolchains.cmake")

# Whether a driver for the back end is loaded. It opens no device and starts no process.
function(_warpsafe_driver_present result backend)
  set(nodes_CUDA /dev/nvidiactl /dev/dxg) # dxg is WSL's, for either vendor.
  set(nodes_HIP /dev/kfd /dev/dxg)
  set(${result} FALSE PARENT_SCOPE)
  foreach(node IN LISTS nodes_${backend})
    if(EXISTS ${node})
      set(${result} TRUE PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# The lines that match `pattern` in the output of a vendor's tool, if it is there and succeeds.
function(_warpsafe_list_gpus result pattern tool)
  set(gpus "")
  if(tool)
    _warpsafe_execute("${tool}" code output ${warpsafe_launcher} "${tool}" ${ARGN})
    if(code EQUAL 0)
      string(REGEX MATCHALL "[^\r\n]+" gpus "${output}")
      list(FILTER gpus INCLUDE REGEX "${pattern}")
    endif()
  endif()
  set(${result} "${gpus}" PARENT_SCOPE)
endfunction()

# The architectures of the GPUs here, or behind the launcher, as the vendors' tools name them.
function(_warpsafe_find_gpus result)
  # nvidia-smi can take seconds, so an answer is kept. No answer is asked for again.
  if(_WARPSAFE_GPUS AND _WARPSAFE_GPUS_LAUNCHER STREQUAL warpsafe_launcher)
    set(${result} "${_WARPSAFE_GPUS}" PARENT_SCOPE)
    return()
  endif()

  find_program(_warpsafe_nvidia_smi nvidia-smi PATHS /usr/lib/wsl/lib NO_CACHE)
  _warpsafe_list_gpus(
    gpus "^[0-9]+\\.[0-9]$" "${_warpsafe_nvidia_smi}" --query-gpu=compute_cap --format=csv,noheader
  )
  # The first reads the Linux driver's files, which WSL lacks; the second asks the runtime.
  foreach(name IN ITEMS rocm_agent_enumerator amdgpu-arch)
    _warpsafe_find_rocm_program(tool ${name})
    _warpsafe_list_gpus(agents "^gfx[1-9][0-9a-f]+(:[a-z]+[+-])*$" "${tool}") # gfx000 is the CPU.
    if(agents)
      list(TRANSFORM agents REPLACE ":.*" "")
      list(APPEND gpus ${agents})
      break()
    endif()
  endforeach()
  list(REMOVE_DUPLICATES gpus)

  set(_WARPSAFE_GPUS "${gpus}" CACHE INTERNAL "")
  set(_WARPSAFE_GPUS_LAUNCHER "${warpsafe_launcher}" CACHE INTERNAL "")
  set(${result} "${gpus}" PARENT_SCOPE)
endfunction()

# The GPUs to build for. A build has one vendor, and an NVIDIA card often sits beside a Ryzen's GPU.
function(_warpsafe_native_architectures result)
  _warpsafe_find_gpus(gpus)
  set(gpus_HIP "${gpus}")
  set(gpus_CUDA "${gpus}")
  list(FILTER gpus_HIP INCLUDE REGEX "^gfx")
  list(FILTER gpus_CUDA EXCLUDE REGEX "^gfx")
  if(gpus_HIP AND gpus_CUDA)
    _warpsafe_find_toolchains(toolchains)
    set(gpus "${gpus_CUDA}")
    set(others "${gpus_HIP}")
    if(toolchains STREQUAL "HIP" OR (CMAKE_HIP_COMPILER AND NOT CMAKE_CUDA_COMPILER))
      set(gpus "${gpus_HIP}")
      set(others "${gpus_CUDA}")
    endif()
    message(
      WARNING
      " warpsafe: this machine has GPUs of two vendors, and a build serves one. This one is for\n"
      " ${gpus} and leaves out ${others}. Set WARPSAFE_ARCHITECTURES to choose."
    )
  endif()
  set(${result} "${gpus}" PARENT_SCOPE)
endfunction()
