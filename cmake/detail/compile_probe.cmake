include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/execute.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/facts.cmake")

# The user's compiler and flags, turned to print one target's assembly.
function(_warpsafe_compile_probe_command result name)
  set(flags "${warpsafe_user_flags}")
  set(probes "${PROJECT_SOURCE_DIR}/probes")
  if(warpsafe_backend STREQUAL "HIP")
    set(
      ours
      -x
      hip
      --cuda-device-only
      -nogpuinc
      -S
      -fno-gpu-rdc
      -fno-offload-lto
      -fno-lto
      --no-offload-arch=all
      --offload-arch=${name}
      "${probes}/compile_probe.hip"
    )
  elseif(warpsafe_backend STREQUAL "CUDA")
    # nvcc prints PTX for one architecture only, and PyTorch's CMake files put theirs in the flags.
    string(
      REGEX REPLACE
      " (-gencode|--generate-code|-arch|--gpu-architecture|-code|--gpu-code)[= ]+[^ ]+"
      ""
      flags
      " ${flags}"
    )
    string(REPLACE "sm_" "compute_" virtual ${name})
    set(ours -forward-unknown-to-host-compiler -ptx -arch=${virtual} "${probes}/compile_probe.cu")
    if(CMAKE_CUDA_HOST_COMPILER)
      list(APPEND ours "-ccbin=${CMAKE_CUDA_HOST_COMPILER}")
    endif()
  else()
    set(
      ours
      -S
      -fno-lto
      -std=c++17
      "-I${PROJECT_SOURCE_DIR}/sim/include"
      "${probes}/compile_probe.cpp"
    )
  endif()
  separate_arguments(flags UNIX_COMMAND "${CMAKE_${warpsafe_language}_COMPILER_ARG1} ${flags}")
  set(
    ${result}
    "${CMAKE_${warpsafe_language}_COMPILER}"
    ${flags}
    -w
    "-I${PROJECT_SOURCE_DIR}/include"
    ${ours}
    PARENT_SCOPE
  )
endfunction()

function(_warpsafe_read_emitted result name text pattern)
  if(NOT text MATCHES "${pattern}")
    string(SUBSTRING "${text}" 0 2000 text)
    _warpsafe_fail(
      "the compile probe for ${name} printed no answer"
      "text matching ${pattern}"
      "${text}"
      "check that ${CMAKE_${warpsafe_language}_COMPILER} and its flags can emit assembly"
    )
  endif()
  set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

function(_warpsafe_compile_target result name)
  _warpsafe_compile_probe_command(command ${name})
  set(what "the compile probe for ${name}")
  _warpsafe_scratch_file(listing .s)
  file(WRITE "${listing}" "")
  _warpsafe_execute("${what}" code output ${command} -o "${listing}")
  if(NOT code EQUAL 0)
    _warpsafe_fail(
      "cannot compile for '${name}' from ${warpsafe_origin}"
      "a target that ${CMAKE_${warpsafe_language}_COMPILER} ${CMAKE_${warpsafe_language}_COMPILER_VERSION} builds with your flags"
      "exit status ${code}\n${output}"
      "correct or remove '${name}', or use a compiler that knows it"
    )
  endif()
  file(READ "${listing}" assembly)
  file(REMOVE "${listing}")

  set(target "{\"name\": \"${name}\", \"witness\": false, \"evidence\": {}}")
  _warpsafe_read_emitted(pass ${name} "${assembly}" "warpsafe pass=([a-z0-9:+-]+)")
  _warpsafe_json_set_text(target ${pass} pass)

  if(warpsafe_backend STREQUAL "HIP")
    _warpsafe_read_emitted(lanes ${name} "${assembly}" "\\.wavefront_size: +(32|64)\n")
    _warpsafe_set_fact(target lanes ${lanes} compiled)
    # Nobody promises the builtin witness, so the guard uses it only where it was seen to be right.
    if(assembly MATCHES "warpsafe witness=${lanes}")
      string(JSON target SET "${target}" witness true)
    endif()
    # Clang states the limit only when it refuses a kernel that exceeds it.
    _warpsafe_execute("${what}" code output ${command} -DWARPSAFE_EXCEED_LDS -o -)
    _warpsafe_read_emitted(bytes ${name} "${output}" "exceeds limit \\(([0-9]+)\\)")
    _warpsafe_set_fact(target shared_memory_per_block ${bytes} compiled)
  endif()

  foreach(fact IN LISTS warpsafe_facts)
    if(warpsafe_backend STREQUAL "SIM" AND fact STREQUAL "lanes")
      string(REPLACE "sim" "" lanes ${name}) # The name defines it; only a run can confirm it.
      _warpsafe_set_fact(target lanes ${lanes} documented)
    elseif(warpsafe_backend STREQUAL "SIM")
      _warpsafe_read_emitted(value ${name} "${assembly}" "warpsafe ${fact}=[$#]?([0-9]+)")
      _warpsafe_set_fact(target ${fact} ${value} compiled)
    else()
      _warpsafe_documented_fact(value ${fact})
      if(value)
        _warpsafe_set_fact(target ${fact} ${value} documented)
      endif()
    endif()
  endforeach()
  set(${result} "${target}" PARENT_SCOPE)
endfunction()

# What the compiler says of one architecture, kept for as long as `toolchain_key` holds.
function(_warpsafe_compile_probe result name toolchain_key)
  string(SHA1 key "${toolchain_key} ${name}")
  _warpsafe_cache_read(target compiled-${key})
  if(target STREQUAL "")
    message(STATUS "warpsafe: compile probe for ${name}")
    _warpsafe_compile_target(target ${name})
    _warpsafe_cache_write(compiled-${key} "${target}")
  endif()
  set(${result} "${target}" PARENT_SCOPE)
endfunction()
