include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/execute.cmake")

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

# The architectures of the GPUs here, or behind the launcher, as the vendors' tools name them.
function(_warpsafe_find_gpus result)
  # nvidia-smi can take seconds, so an answer is kept. No answer is asked for again.
  if(_WARPSAFE_GPUS AND _WARPSAFE_GPUS_LAUNCHER STREQUAL warpsafe_launcher)
    set(${result} "${_WARPSAFE_GPUS}" PARENT_SCOPE)
    return()
  endif()

  set(gpus "")
  find_program(_warpsafe_nvidia_smi nvidia-smi NO_CACHE)
  if(_warpsafe_nvidia_smi)
    _warpsafe_execute(
      nvidia-smi code output
      ${warpsafe_launcher} "${_warpsafe_nvidia_smi}" --query-gpu=compute_cap --format=csv,noheader
    )
    if(code EQUAL 0)
      string(REGEX MATCHALL "[^\r\n]+" gpus "${output}")
      list(FILTER gpus INCLUDE REGEX "^[0-9]+\\.[0-9]$")
    endif()
  endif()
  find_program(
    _warpsafe_enumerator
    rocm_agent_enumerator
    HINTS
    ENV ROCM_PATH
    PATHS /opt/rocm
    PATH_SUFFIXES bin NO_CACHE
  )
  if(_warpsafe_enumerator)
    _warpsafe_execute(
      rocm_agent_enumerator code output ${warpsafe_launcher} "${_warpsafe_enumerator}"
    )
    if(code EQUAL 0)
      string(REGEX MATCHALL "[^\r\n]+" agents "${output}")
      list(FILTER agents INCLUDE REGEX "^gfx[1-9][0-9a-f]+$") # gfx000 is the CPU.
      list(APPEND gpus ${agents})
    endif()
  endif()
  list(REMOVE_DUPLICATES gpus)

  set(_WARPSAFE_GPUS "${gpus}" CACHE INTERNAL "")
  set(_WARPSAFE_GPUS_LAUNCHER "${warpsafe_launcher}" CACHE INTERNAL "")
  set(${result} "${gpus}" PARENT_SCOPE)
endfunction()
